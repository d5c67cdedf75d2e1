"""Reading doccano's JSON Lines, JSON and CSV: one file, or one for each annotator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from fusen.core import InputError, Record
from fusen.formats.coverage import answered
from fusen.formats.doccano_examples import Example, read_examples
from fusen.formats.lines import file_name, stem
from fusen.formats.losses import Losses
from fusen.formats.offset_evidence import UnitEvidence, unit_of_record
from fusen.formats.offsets import CODE_POINTS, from_unit
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder

_EVERYONE = "all"


@dataclass(slots=True)
class _Survey:
    """What a first reading of one file shows. doccano numbers the records of its own exports."""

    labelled: bytearray
    is_export: bool = False
    has_comments: bool = False
    has_spans: bool = False


def _survey(path: Path, options: ReadOptions, evidence: UnitEvidence) -> _Survey:
    survey = _Survey(bytearray())
    for example in read_examples(path, options):
        survey.has_comments |= "Comments" in example.rest
        survey.is_export |= survey.has_comments or isinstance(example.rest.get("id"), int)
        survey.has_spans |= bool(example.spans)
        survey.labelled.append(bool(example.spans or example.classes))
        if example.spans and not (options.offsets or example.unit or options.text_only):
            evidence.add(example.rest["text"], [span[:2] for span in example.spans], example.place)
    return survey


def _labels(example: Example, unit: str | None, usual: str, losses: Losses) -> dict[str, Any]:
    if example.spans is None:
        return {}
    ranges = [span[:2] for span in example.spans]
    unit = unit or unit_of_record(example.rest["text"], ranges, usual)
    if unit != CODE_POINTS and (converted := from_unit(example.rest["text"], ranges, unit)) != ranges:
        if converted is None and from_unit(example.rest["text"], ranges, CODE_POINTS):
            raise InputError(f"{example.place}: a span does not fit the text in {unit}. Try another --offsets.")
        ranges = converted or ranges
    positions: dict[tuple[int, int, str], int] = {}
    by_id = {}
    for (start, end), (*_, label), id in zip(ranges, example.spans, chain(example.ids, repeat(None)), strict=False):
        if start == end or (start, end, label) in positions:
            losses["zero_length" if start == end else "repeated"] += 1
        if start != end:
            by_id[id] = positions.setdefault((start, end, label), len(positions))
    data: dict[str, Any] = {"spans": [{"start": start, "end": end, "label": label} for start, end, label in positions]}
    if example.relations is not None:
        ends = [(by_id.get(each.from_id), by_id.get(each.to_id), each.type) for each in example.relations]
        data["relations"] = [
            {"head": head, "tail": tail, "label": label}
            for head, tail, label in ends
            if head is not None and tail is not None and head != tail
        ]
        losses["loose_relations"] += len(ends) - len(data["relations"])
    return data


def read_annotators(files: Sequence[tuple[Path, ReadOptions]], losses: Losses) -> Iterator[Record]:
    """The files of one project. Nothing but its name says whose each is, or what the offsets count."""
    evidence = UnitEvidence()
    surveys = [_survey(path, options, evidence) for path, options in files]
    unit, has_spans = evidence.unit(), any(survey.has_spans for survey in surveys)
    for (path, options), survey in zip(files, surveys, strict=True):
        name, build = stem(file_name(path, options)), RecordBuilder()
        is_named = name != _EVERYONE and (len(files) > 1 or (survey.has_comments and not options.voter))
        answers, has_worked = bytes(survey.labelled), 1 in survey.labelled
        if (options.empty == "nothing" and (has_worked or len(files) == 1)) or not (options.empty or survey.is_export):
            answers = b"\1" * len(answers)
        elif not options.empty and has_spans:
            answers = answered(answers, [bytes(each.labelled) for each in surveys if each is not survey])
        for example, is_answer in zip(read_examples(path, options), answers, strict=False):
            data = {key: value for key, value in example.rest.items() if value or key != "Comments"}
            if is_answer and not options.text_only:
                if example.listed and example.spans is None and not example.classes:
                    example = replace(example, spans=()) if has_spans else replace(example, classes=[])
                data |= _labels(example, options.offsets or example.unit, unit, losses)
                if example.classes or (example.classes is not None and (not survey.is_export or not has_spans)):
                    data["label"] = example.classes
            elif not options.text_only and has_worked:
                losses["unseen"] += example.listed or example.spans is not None
            yield build({"worker": name} | data if is_named else data, example.place)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    return read_annotators([(path, options)], losses)
