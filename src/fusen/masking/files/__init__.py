"""Masking a file into a copy of the same shape, and unmasking it."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO

from fusen.core import InputError, Progress, no_progress
from fusen.core.extras import require_extra
from fusen.formats import ReadOptions
from fusen.formats.json_values import write_lines
from fusen.formats.lines import extension, file_name
from fusen.formats.packing import writing
from fusen.masking import keys
from fusen.masking.fields import Rewriter
from fusen.masking.masker import Masker
from fusen.masking.run import MaskReport, Run, Scope
from fusen.masking.unmasking import Unmasking
from fusen.masking.vault import map_beside, read_map, writing_map

# Each format's extensions and its function, which is imported on use for the sake of its library.
_FORMATS = {
    "text": ((".txt", ".text", ".md", ".log"), "texts.rewrite_text"),
    "jsonl": ((".jsonl", ".ndjson", ".json"), "json_files.rewrite_json"),
    "csv": ((".csv",), "texts.rewrite_table"),
    "tsv": ((".tsv", ".tab"), "texts.rewrite_table"),
    "xlsx": ((".xlsx", ".xlsm"), "xlsx.rewrite_xlsx"),
    "parquet": ((".parquet", ".pq"), "parquet.rewrite_parquet"),
}


def _format_named(name: str) -> str | None:
    return next((format for format, (extensions, _) in _FORMATS.items() if extension(name) in extensions), None)


def _rewriting(path: Path, output: Path, options: ReadOptions) -> Callable[[IO[bytes], Rewriter], None]:
    name = file_name(path, options)
    if not path.is_file():
        raise InputError(f"{path} is a folder; name a file in it." if path.is_dir() else f"{path} does not exist.")
    asked = (options.format or "").strip().lower()
    format = asked if asked in _FORMATS else _format_named(f"file.{asked}" if asked else name)
    if format is None:
        raise InputError(f"Masking cannot read {asked or name}. Give --format, one of: {', '.join(_FORMATS)}.")
    if _format_named(output.name) not in (None, format, _format_named(name)) or extension(output.name) == ".xlsm":
        raise InputError(f"The copy has the format of the original. End its name with {_FORMATS[format][0][0]}.")
    if format == "parquet":
        require_extra("parquet", "Parquet")
    module, function = _FORMATS[format][1].split(".")
    rewrite_file = getattr(import_module(f"{__name__}.{module}"), function)
    return lambda file, rewrite: rewrite_file(path, options, file, rewrite)


def check_apart(*paths: Path | None) -> None:
    """Refuse two names of one file, whether by a link or by letter case."""
    given = list(filter(None, paths))
    for at, path in enumerate(given):
        for other in given[:at]:
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise InputError(f"{path} would overwrite {other}. Write to another file.")


def start_run(
    files: ExitStack,
    masker: Masker,
    output: Path,
    scope: Scope | None = None,
    report: Path | None = None,
    map: Path | None = None,
    progress: Progress = no_progress,
) -> Run:
    """A run whose map and report are put in place when `files` closes without an error."""
    remember = None
    if masker.settings.method == "reversible":
        assert masker.secret
        remember = files.enter_context(writing_map(map or map_beside(output), masker.secret)).add
        # A map that is named may serve other files too, whose values must not be lost.
        for code, entry in read_map(map, masker.secret).items() if map and map.exists() else ():
            remember(code, *entry)
    elif map:
        raise InputError("Only --method reversible writes a map.")
    note = partial(write_lines, file=files.enter_context(writing(report))) if report else None
    return Run(masker, scope, remember, note, progress)


def mask_file(
    masker: Masker,
    path: Path,
    output: Path,
    *,
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    report: Path | None = None,
    map: Path | None = None,
    format: str | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> MaskReport:
    """Write a masked copy, whole or not at all. It depends only on the file, the masker's settings and its key.

    `report` gets a line with the place, offsets and kind of each replacement. `map` is where reversible masking keeps
    the values, by default beside the output.
    """
    rewrite_file = _rewriting(path, output, ReadOptions(masker.settings.language, format, encoding=encoding))
    check_apart(path, output, report, map or map_beside(output))
    scope = Scope(only, skip)
    with writing(output) as file, ExitStack() as files:
        run = start_run(files, masker, output, scope, report, map, progress)
        rewrite_file(file, run)
        scope.check()
    return run.report()


def unmask_file(
    path: Path,
    output: Path,
    *,
    map: Path | None = None,
    key: str | None = None,
    options: ReadOptions = ReadOptions(),
    progress: Progress = no_progress,
) -> Unmasking:
    """Restore the values in a file that was masked reversibly, or in any other that quotes its placeholders."""
    rewrite_file, map = _rewriting(path, output, options), map or map_beside(path)
    check_apart(path, map, output)
    unmasking = Unmasking(read_map(map, keys.required(key)), progress)
    with writing(output) as file:
        rewrite_file(file, unmasking)
        if unmasking.unknown and not unmasking.restored:
            raise InputError(f"{map} holds none of the placeholders in {path}. It belongs to another file.")
    return unmasking
