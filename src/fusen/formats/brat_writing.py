"""Writing a brat collection, as a folder or a zip. Each voter gets a folder of their own."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from fusen.core import InputError, Label, Record, Relation, Span
from fusen.core.files import new_folder
from fusen.formats.brat import NOTE
from fusen.formats.identities import Identities
from fusen.formats.losses import Losses
from fusen.formats.options import WriteOptions
from fusen.formats.packing import file_safe, writing_archive

_LINE = re.compile(r"[^\r\n]+")
_word = partial(re.compile(r"[^\w-]").sub, "_")


def _details(id: str, item: Span | Relation, numbers: Iterator[int], losses: Losses) -> Iterator[str]:
    is_lost = item.score is not None or (isinstance(item, Span) and bool(item.sources))
    for name, value in (item.meta or {}).items():
        if name == NOTE and isinstance(value, str) and _LINE.fullmatch(value):
            yield f"#{next(numbers)}\tAnnotatorNotes {id}\t{value}"
        elif name and name == _word(name) and (value is True or (isinstance(value, str) and value.split() == [value])):
            yield f"A{next(numbers)}\t{name} {id}{'' if value is True else f' {value}'}"
        else:
            is_lost = True
    losses["details"] += is_lost


def _standoff(record: Record, losses: Losses) -> Iterator[str]:
    """A line cannot hold a line break, so a span across one is written in pieces, as brat does."""
    text, annotation, numbers, written = record.document.text, record.annotation, count(1), set()
    for at, span in enumerate(annotation.spans or ()):
        if not (parts := list(_LINE.finditer(text, span.start, span.end))):
            losses["spans"] += 1
            continue
        losses["trimmed"] += (parts[0].start(), parts[-1].end()) != (span.start, span.end)
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        yield f"T{at + 1}\t{_word(span.label)} {offsets}\t{' '.join(part[0] for part in parts)}"
        yield from _details(f"T{at + 1}", span, numbers, losses)
        written.add(at)
    for at, relation in enumerate(annotation.relations or (), 1):
        if {relation.head, relation.tail} <= written:
            yield f"R{at}\t{_word(relation.label)} Arg1:T{relation.head + 1} Arg2:T{relation.tail + 1}"
            yield from _details(f"R{at}", relation, numbers, losses)
        else:
            losses["relations"] += 1


def _configuration(labels: Iterable[Label], attributes: dict[str, set[object]]) -> str:
    entities, relations = [], ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
    for label in labels:
        if label.kind == "span":
            entities.append(_word(label.name))
        elif label.kind == "relation":
            head, tail = (_word(end) if end else "<ENTITY>" for end in (label.head, label.tail))
            symmetry = ", <REL-TYPE>:symmetric" if label.symmetric else ""
            relations.append(f"{_word(label.name)}\tArg1:{head}, Arg2:{tail}{symmetry}")
    declared = [
        f"{name}\tArg:<ANY>" + (f", Value:{'|'.join(sorted(map(str, named)))}" if (named := values - {True}) else "")
        for name, values in attributes.items()
    ]
    sections = {"entities": entities, "relations": relations, "events": [], "attributes": declared}
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())


def _files(records: Iterable[Record], options: WriteOptions, losses: Losses) -> Iterator[tuple[str, str]]:
    labels = {(label.kind, label.name): label for label in options.labels}
    attributes: dict[str, set[object]] = {}
    identify = Identities()
    for record in (losses.fitted(each, "classes", "against", "meta", "roles") for each in records):
        id, lines = record.document.id, list(_standoff(record, losses))
        name = "/".join(
            file_safe(part) or "_" for part in ([record.worker] if record.worker else []) + id.split("/", 3)
        )
        _, dash, repeat = identify(name.casefold(), {}, None).partition("-")  # some systems ignore case in names
        losses["ids"] += bool(dash) or not name.endswith(id)
        losses["nothing_here"] += record.annotation.spans == ()
        for kind, label in record.annotation.labels():
            losses["renamed"] += kind != "class" and _word(label) != label
            labels.setdefault((kind, label), Label(label or "_", kind))
        for words in (line.split() for line in lines if line.startswith("A")):
            attributes.setdefault(words[1], set()).add(words[3] if words[3:] else True)
        yield f"{name}{dash and '~'}{repeat}.txt", record.document.text
        yield f"{name}{dash and '~'}{repeat}.ann", "".join(f"{line}\n" for line in lines)
    yield "annotation.conf", _configuration(labels.values(), attributes)


def write(records: Iterable[Record], path: Path, options: WriteOptions, losses: Losses) -> None:
    if path.suffix.lower() == ".zip":
        with writing_archive(path) as archive:
            for name, content in _files(records, options, losses):
                archive.writestr(name, content)
        return
    if path.exists() and not (path.is_dir() and next(path.iterdir(), None) is None):
        raise InputError(f"{path} exists. brat's files need a new or empty folder, or a name that ends in .zip.")
    with new_folder(path) as folder:
        for name, content in _files(records, options, losses):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode())
