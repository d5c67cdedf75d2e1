"""The formats, and writing any of them."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fusen.core import InputError, Label, Record
from fusen.core.extras import has_extra, require_extra
from fusen.formats import (
    brat,
    brat_writing,
    conll,
    conll_writing,
    delimited,
    docbin,
    doccano,
    doccano_writing,
    huggingface,
    jsonl,
    label_configs,
    label_studio,
    label_studio_writing,
    parquet,
    plain,
    prodigy,
    prodigy_writing,
    webanno,
)
from fusen.formats.lines import extension
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions, WriteOptions, squeezed


@dataclass(frozen=True, slots=True)
class Format:
    """An extension means the first format that lists it. A `lossless` one keeps metadata and "not judged".

    `read_labels` gets the labels that are known already.
    """

    title: str
    extensions: tuple[str, ...]
    read: Callable[[Path, ReadOptions, Losses], Iterator[Record]] | None = None
    write: Callable[[Iterable[Record], Path, WriteOptions, Losses], None] | None = None
    read_labels: Callable[[Path, ReadOptions, Sequence[Label], Losses], list[Label]] | None = None
    lossless: bool = False
    extra: str | None = None

    @property
    def installed(self) -> bool:
        return self.extra is None or has_extra(self.extra)

    def require(self) -> None:
        if self.extra:
            require_extra(self.extra, self.title)


FORMATS = {
    "jsonl": Format("JSON Lines", (".jsonl", ".ndjson"), jsonl.read, jsonl.write, lossless=True),
    "json": Format("JSON", (".json",), jsonl.read, jsonl.write_json, lossless=True),
    "csv": Format("CSV", (".csv",), delimited.read, delimited.write_csv, lossless=True),
    "tsv": Format("TSV", (".tsv", ".tab"), delimited.read, delimited.write_tsv, lossless=True),
    "xlsx": Format("Excel", (".xlsx", ".xlsm"), delimited.read, delimited.write_xlsx, lossless=True),
    "parquet": Format("Parquet", (".parquet", ".pq"), parquet.read, parquet.write, lossless=True, extra="parquet"),
    "text": Format("Plain text", (".txt", ".text"), plain.read),
    "doccano": Format("doccano", (".jsonl",), doccano.read, doccano_writing.write),
    "label-studio": Format("Label Studio", (".json",), label_studio.read, label_studio_writing.write),
    "prodigy": Format("Prodigy", (".jsonl",), prodigy.read, prodigy_writing.write),
    "brat": Format("brat", (".zip",), brat.read, brat_writing.write),
    "conll": Format(
        "CoNLL",
        (".conll", ".conllu", ".bio", ".iob", ".iob1", ".iob2", ".bioes", ".bmes", ".bilou"),
        conll.read,
        conll_writing.write,
    ),
    "spacy": Format("spaCy DocBin", (".spacy", ".docbin"), docbin.read, docbin.write, extra="spacy"),
    "huggingface": Format("Hugging Face datasets", (".jsonl",), jsonl.read, huggingface.write),
    "webanno": Format("WebAnno TSV 3", (".tsv",), webanno.read),
    "folder": Format("Folder or zip", (".zip",)),
    "doccano-labels": Format(
        "doccano label config", (".json",), None, label_configs.write_doccano, label_configs.read_doccano
    ),
    "label-studio-config": Format(
        "Label Studio config", (".xml",), None, label_configs.write_label_studio, label_configs.read_label_studio
    ),
    "brat-config": Format("brat annotation.conf", (".conf",), read_labels=brat.read_configuration),
}
_ALIASES = {"ndjson": "jsonl", "excel": "xlsx", "txt": "text", "docbin": "spacy", "zip": "folder", "tsv3": "webanno"}
_ALIASES |= dict.fromkeys(("hf", "datasets"), "huggingface") | dict.fromkeys(("conllu", "bio", "iob"), "conll")
_BY_EXTENSION = {each: name for name, format in reversed(FORMATS.items()) for each in format.extensions}
_SCHEMES = {".iob1": "iob1", ".bioes": "bioes", ".bmes": "bmes", ".bilou": "bilou"}


def format_named(name: str) -> str:
    if found := ({squeezed(each): each for each in FORMATS} | _ALIASES).get(squeezed(name)):
        return found
    raise InputError(f"There is no format called {name!r}. Give --format, one of: {', '.join(FORMATS)}.")


def format_by_extension(name: str) -> str | None:
    return _BY_EXTENSION.get(extension(name))


def output_format(path: Path, chosen: str | None = None) -> str:
    """The format in which `path` would be written. Raises if it cannot be."""
    if not chosen and path.suffix.lower() == ".zip":
        raise InputError(f"{path.name} could be in two formats. Give --format doccano or --format brat.")
    name = format_named(chosen) if chosen else format_by_extension(path.name)
    if name is None or FORMATS[name].write is None:
        problem = f"{path.name}: that format cannot hold labels" if name else f"Cannot tell the format of {path.name}"
        problem = f"{name} can only be read" if name in ("webanno", "folder", "brat-config") else problem
        raise InputError(f"{problem}. Give --format, one of: {', '.join(n for n, f in FORMATS.items() if f.write)}.")
    FORMATS["parquet" if name == "huggingface" and extension(path.name) == ".parquet" else name].require()
    return name


def warn_of(losses: Losses, name: str) -> None:
    if summary := losses.summary():
        logging.getLogger("fusen").warning("%s: %s", name, summary)


def write_records(
    records: Iterable[Record],
    path: Path,
    format: str | None = None,
    options: WriteOptions = WriteOptions(),
    losses: Losses | None = None,
) -> None:
    """Write all the records, or leave `path` as it was. What is lost goes to `losses`, or else to the log."""
    write, own = FORMATS[output_format(path, format)].write, Losses()
    assert write is not None
    options = replace(options, scheme=options.scheme or _SCHEMES.get(extension(path.name)))
    write(records, path, options, own if losses is None else losses)
    warn_of(own, path.name)
