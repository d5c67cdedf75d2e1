"""A folder or a zip: text files, a brat collection, doccano's files for each annotator, or any other files."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from fusen.core import InputError, Record
from fusen.formats import brat, doccano, plain, webanno
from fusen.formats.detection import UnknownFormatError, resolve
from fusen.formats.lines import extension, file_name, read_text
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.packing import open_archive, readable, undamaged
from fusen.formats.registry import FORMATS, format_named


@dataclass(frozen=True, slots=True)
class Member:
    """`inner` is its path within the folder; `format` is None if Fusen does not read it."""

    path: Path
    inner: PurePosixPath
    format: str | None
    options: ReadOptions

    @property
    def id(self) -> str:
        return str(PurePosixPath(str(self.inner).removesuffix(".gz")).with_suffix(""))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


@contextmanager
def _unpacked(path: Path, options: ReadOptions, wanted: Callable[[str, int], bool]) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    name = file_name(path, options)
    with tempfile.TemporaryDirectory(dir=path.parent if options.name else None) as folder:  # an upload stays in place
        with undamaged(name), open_archive(path, name, options.language) as archive:
            tops = {top for each in archive.namelist() if not _is_hidden(top := each.partition("/")[0])}
            chosen = [each for each in archive.infolist() if wanted(each.filename, each.file_size)]
            archive.extractall(folder, chosen)  # which keeps them inside the folder, and makes no links
        # A zip of a folder reads as that folder does.
        yield next((each for each in Path(folder).iterdir() if each.is_dir() and {each.name} == tops), Path(folder))


def _paths(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        with readable(str(error.filename)):
            raise error

    for folder, folders, files in os.walk(root, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        yield from (Path(folder, name) for name in sorted(files) if not _is_hidden(name))


@contextmanager
def members(
    path: Path, options: ReadOptions, wanted: Callable[[str, int], bool] = lambda name, size: True
) -> Iterator[Iterator[Member]]:
    """Those that are `wanted`, by their names and sizes. A chosen format is for the files that hold documents."""
    chosen = options.format and format_named(options.format)

    def member(file: Path, root: Path) -> Member:
        inner = PurePosixPath(file.relative_to(root).as_posix())
        own = replace(options, format=None, name=f"{file_name(path, options)}/{inner}".removeprefix("/"))
        try:
            format, own = resolve(file, own, in_folder=True)
        except UnknownFormatError:
            return Member(file, inner, None, own)
        if (chosen and extension(file.name) in FORMATS[chosen].extensions and FORMATS[format].read) or (
            chosen == "conll" and format in ("text", "tsv")
        ):
            format = chosen
        return Member(file, inner, None if extension(file.name) == ".zip" or format == "folder" else format, own)

    with _unpacked(path, options, wanted) as root:
        files = (file for file in _paths(root) if file.is_file())
        yield (member(file, root) for file in files if wanted(file.name, file.stat().st_size))


def _brat(files: list[Member], losses: Losses) -> Iterator[Record]:
    """Top folders that hold the same texts under the same names are annotators."""
    related = any(brat.has_relations(each.path, each.options) for each in files)
    below = {each.id: each.id.partition("/")[2] for each in files}
    counts, texts = Counter(below.values()), defaultdict(set)
    for each in files:
        if below[each.id] and counts[below[each.id]] > 1 and (text := brat.partner(each.path)):
            texts[below[each.id]].add(hash(read_text(text, each.options)))
    are_annotators = bool(texts) and all(len(each) == 1 for each in texts.values())
    for each in files:
        worker, _, id = each.id.partition("/")
        about = {"id": id, "worker": worker} if are_annotators and id else {"id": each.id}
        yield brat.read_document(each.path, each.options, about, related, losses)


def _webanno(member: Member, losses: Losses) -> Record:
    """INCEpTION's export of a project has annotation/DOCUMENT/USER.tsv, and the same under curation."""
    about: dict[str, object] = {"id": member.id}
    if len(parts := member.inner.parts) > 2 and parts[-3] in ("annotation", "curation"):
        user = member.inner.stem
        about = {"id": parts[-2], "worker": user, "decision": parts[-3] == "curation", "weak": user == "INITIAL_CAS"}
    return webanno.read_document(member.path, member.options, about, losses)


def _read(member: Member, losses: Losses) -> Iterator[Record]:
    if member.format == "text":
        yield from plain.read_whole(member.path, member.options, member.id)
    elif member.format == "webanno":
        yield _webanno(member, losses)
    elif member.format and (read := FORMATS[member.format].read):
        FORMATS[member.format].require()
        yield from read(member.path, member.options, losses)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    """Files that belong together wait until all have been seen."""
    projects: dict[PurePosixPath, list[tuple[Path, ReadOptions]]] = defaultdict(list)
    collection, has_any = list[Member](), False
    with members(path, options) as files:
        for member in files:
            has_any |= member.format is not None
            losses["files"] += member.format is None
            if member.format == "doccano":
                projects[member.inner.parent].append((member.path, member.options))
            elif member.format == "brat":
                collection += [member] * (member.path.suffix.lower() == ".ann")
            else:
                yield from _read(member, losses)
        if not has_any:
            raise InputError(f"{file_name(path, options)} holds no file in a format that Fusen reads.")
        yield from _brat(collection, losses)
        for annotators in projects.values():
            yield from doccano.read_annotators(annotators, losses)
