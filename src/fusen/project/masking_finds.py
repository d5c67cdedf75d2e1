"""What a project adds to the detectors."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fusen.core import Annotation, Document, FusenError, Record, Span, limits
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
from fusen.sources.protocol import Finding, run_source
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
        size = limits.DOCUMENT_CHARACTERS
        pieces = [(at, start) for at, text in enumerate(texts) for start in range(0, len(text), size)]
        records = [Record(Document("", texts[at][start : start + size])) for at, start in pieces]
        said = [[each.annotation for each in model.predict(records)]] if model and model.tagger and records else []
        said += [[translate(_checked(each), names) for each in run_source(source, records)] for source, names in loaded]
        found: list[list[Span]] = [[] for _ in texts]
        for annotations in said:
            for (at, start), annotation in zip(pieces, annotations, strict=True):
                spans = relabelled((span for span in annotation.spans or () if span.label in known), kinds)
                found[at] += (
                    Span(start + span.start, start + span.end, span.label)
                    for span in spans
                    if span.label not in unwanted
                )
        return found

    return find


def _checked(finding: Finding) -> Annotation:
    if finding.error:  # which may quote the text
        raise FusenError(
            "A dictionary or rule of the project failed, so less would be masked. `fusen apply` shows why."
        )
    return finding.annotation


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
