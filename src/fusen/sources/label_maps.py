"""Translating a source's labels into the project's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fusen.core import Annotation, InputError, Span

UNTYPED, DROPPED, OTHERS = "?", "-", "*"
"""As a target: keep the span but leave its type open, or discard it. As a key: every label that is not listed."""
_LEAST_EXAMPLES = 2


def parse_label_map(entries: Iterable[str]) -> dict[str, str]:
    """From entries such as "ORG=CMP", "MISC=?" and "DATE=-"."""
    label_map = {}
    for entry in entries:
        theirs, *ours = (part.strip() for part in re.split("[=＝:]", entry, maxsplit=1))
        if not (theirs and ours and ours[0]):
            raise InputError(f"Write the label map's entry {entry!r} as THEIRS=OURS, like ORG=CMP.")
        label_map[theirs] = ours[0]
    return label_map


def propose_label_map(examples: Iterable[tuple[Sequence[Span], Sequence[Span]]]) -> dict[str, str]:
    """From each example's true spans and the source's.

    A label becomes the one that it mostly lands on; is left open if it lands on several; and is dropped if it
    mostly lands on nothing. One landing is too few to go by.
    """
    landings: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for truth, found in examples:
        for span in found:
            landings[span.label][next((each.label for each in truth if each.overlaps(span)), None)] += 1
    label_map = {}
    for theirs, counts in sorted(landings.items()):
        missed = counts.pop(None, 0)
        ours, count = next(iter(counts.most_common(1)), (None, 0))
        if missed > counts.total():
            label_map[theirs] = DROPPED
        elif ours and count >= _LEAST_EXAMPLES:
            label_map[theirs] = ours if count > counts.total() / 2 else UNTYPED
    return label_map


def translate(annotation: Annotation, label_map: Mapping[str, str]) -> Annotation:
    if not label_map:
        return annotation
    any_case = {theirs.casefold(): ours for theirs, ours in label_map.items()} if OTHERS in label_map else {}

    def ours(label: str) -> str:
        return label and (label_map.get(label) or any_case.get(label.casefold()) or label_map.get(OTHERS, label))

    spans = annotation.spans and tuple(
        replace(span, label="" if label == UNTYPED else label)
        for span in annotation.spans
        if (label := ours(span.label)) != DROPPED
    )
    links = [(head, tail, replace(each, label=ours(each.label))) for head, tail, each in annotation.links()]
    kept = [link for link in links if link[2].label not in (UNTYPED, DROPPED)]
    classes = annotation.classes and tuple(
        dict.fromkeys(label for label in map(ours, annotation.classes) if label not in (UNTYPED, DROPPED))
    )
    against = annotation.against and translate(annotation.against, label_map)
    linked = Annotation.linking(spans, None if annotation.relations is None else kept)
    return replace(linked, classes=classes, against=against)
