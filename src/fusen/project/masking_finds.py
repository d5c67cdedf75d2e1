"""What a project adds to the detectors."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fusen.core import Document, Record, Span
from fusen.masking import Masker, MaskSettings
from fusen.masking.fields import Field
from fusen.masking.finding import KINDS, unite
from fusen.masking.finding.kinds import checked_kinds
from fusen.masking.masker import Detector
from fusen.project.freshness import is_quick
from fusen.project.masked_records import relabelled
from fusen.project.source_building import built
from fusen.project.workspace import Workspace
from fusen.sources.label_maps import translate
from fusen.sources.protocol import run_source
from fusen.store import labels, sources

SOURCE = "detectors"


def learnt_detector(workspace: Workspace, settings: MaskSettings, labels_of_kinds: Mapping[str, str]) -> Detector:
    """The project's model, dictionaries and rules. A label that is no kind is masked under its own name."""
    _, model = workspace.models.current() or (0, None)
    with workspace.database.read() as connection:
        quick = [each for each in sources.all_sources(connection) if is_quick(each) and "span" in each.votes_on]
        known = {name for kind, name in labels.keys(connection) if kind == "span"}
    loaded = [(built(workspace, each), each.options.get("map", {})) for each in quick]
    kinds = {label: kind for kind, label in labels_of_kinds.items()}
    unwanted = KINDS.keys() - checked_kinds(settings.kinds)

    def find(texts: Sequence[str]) -> list[list[Span]]:
        records = [Record(Document("", text)) for text in texts]
        said = [[each.annotation for each in model.predict(records)]] if model and model.tagger and records else []
        said += [
            [translate(each.annotation, names) for each in run_source(source, records)] for source, names in loaded
        ]
        found = (
            [span for each in said for span in each[at].spans or () if span.label in known] for at in range(len(texts))
        )
        return [[span for span in relabelled(spans, kinds) if span.label not in unwanted] for spans in found]

    return find


def with_detected(
    text: str, proposed: Sequence[Span], settings: MaskSettings, labels_of_kinds: Mapping[str, str]
) -> tuple[Span, ...]:
    """The suggestions for a document. Rivals are united, so that none uncovers what another found."""
    [[(_, found)]] = Masker(settings).find([[Field(text)]])
    parts = [Span(span.start, span.end, labels_of_kinds.get(span.label, ""), sources=(SOURCE,)) for span in found]
    parts = [span for span in (*parts, *proposed) if span.label]
    united = unite(parts)
    names: list[dict[str, None]] = [{} for _ in united]
    for part in parts:
        names[bisect_right(united, part.start, key=lambda span: span.start) - 1] |= dict.fromkeys(part.sources)
    return tuple(replace(span, sources=tuple(each)) for span, each in zip(united, names, strict=True))
