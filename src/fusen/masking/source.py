"""The detectors as a source that votes in a project."""

from collections.abc import Iterable, Mapping, Sequence

from fusen.core import Annotation, Label, Record
from fusen.masking.finding import KINDS, Finder
from fusen.sources import SourceContext


def labels_of_kinds(labels: Iterable[Label], label_map: Mapping[str, str]) -> dict[str, str]:
    """The kinds that a project has a label for, with that label, which may have been renamed."""
    names = {label.name for label in labels if label.kind == "span"}
    return {kind: name for kind in KINDS for name in (kind, label_map.get(kind, kind)) if name in names}


class Detectors:
    """Finds the kinds that the project has labels for; or all, if it has none of them."""

    uses_every_core = True

    def __init__(self, context: SourceContext) -> None:
        kinds, options = labels_of_kinds(context.labels, context.options.get("map", {})), context.options
        self._finder = Finder(context.language, kinds or None, options.get("allow", ()), options.get("deny", ()))

    def annotate(self, records: Sequence[Record]) -> Iterable[Annotation]:
        return (Annotation(tuple(spans)) for spans in self._finder.find([record.document.text for record in records]))
