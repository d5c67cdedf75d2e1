"""The `fusen` component of a spaCy pipeline.

spaCy imports this module for every pipeline that it builds, so the model's own modules are imported on first use.
"""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup, Token
from spacy.tokens import Span as TokenSpan
from spacy.util import filter_spans

from fusen.core import Annotation, Document, FusenError, InputError, Record, Span
from fusen.core.batches import batches

if TYPE_CHECKING:
    from fusen.integrations.extractor import Extractor

_COPIED: list[int | str] = ["TAG", "POS", "DEP", "SENT_START", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]


def _relations(doc: Doc) -> list[tuple[TokenSpan, TokenSpan, str]]:
    found = doc._.fusen or {}
    spans = [_span(doc, Span(each["start"], each["end"], each["label"])) for each in found.get("spans", ())]
    return [(spans[each["head"]], spans[each["tail"]], each["label"]) for each in found.get("relations", ())]


Doc.set_extension("fusen", default=None, force=True)
Doc.set_extension("fusen_relations", getter=_relations, force=True)


def _span(doc: Doc, span: Span) -> TokenSpan:
    # Tokens are split to fit, so this widens a span only if a later component has merged them.
    found = doc.char_span(span.start, span.end, span.label, alignment_mode="expand")
    assert found is not None
    return found


def _inside(token: Token, edges: set[int]) -> list[int]:
    return [at for at in range(1, len(token)) if token.idx + at in edges]


def _split_tokens(doc: Doc, spans: Iterable[Span]) -> None:
    """Cut each token inside which a span starts or ends. Its first piece keeps its place in the parse."""
    edges = {edge for span in spans for edge in (span.start, span.end)}
    inside = {token: cuts for token in doc if (cuts := _inside(token, edges))}
    if not inside:
        return
    # spaCy leaves a new piece with the next token's attributes, and span groups with their old token numbers.
    values, attached = doc.to_array(_COPIED).tolist(), "dep" if doc.has_annotation("DEP") else ""
    groups = {
        key: [(each.start_char, each.end_char, each.label, each.kb_id, each.id) for each in group]
        for key, group in doc.spans.items()
    }
    with doc.retokenize() as retokenizer:
        for token, cuts in inside.items():
            pieces = [token.text[start:end] for start, end in pairwise([0, *cuts, len(token)])]
            attributes = {name: [value] * len(pieces) for name, value in zip(_COPIED, values[token.i], strict=True)}
            attributes["DEP"][1:] = [doc.vocab.strings.add(attached)] * len(cuts)
            attributes["SENT_START"][1:] = [0] * len(cuts)
            head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, pieces, [head, *[(token, 0)] * len(cuts)], attributes)
    for key, members in groups.items():
        for at, (start, end, label, kb_id, id) in enumerate(members):
            doc.spans[key][at] = doc.char_span(start, end, label, kb_id, span_id=id) or doc.spans[key][at]


class Component:
    """The model is read on first use: `spacy.load` gives `from_disk` its own copy, and `path` may be long gone."""

    def __init__(self, path: str | None, spans_key: str, overwrite_ents: bool) -> None:
        self._path = Path(path).expanduser().resolve() if path else None
        self._spans_key, self._overwrite_ents = spans_key, overwrite_ents

    @cached_property
    def extractor(self) -> "Extractor":
        from fusen.integrations.extractor import load

        if self._path is None:
            raise InputError('Name the model: nlp.add_pipe("fusen", config={"path": FOLDER}).')
        return load(self._path)

    @property
    def labels(self) -> tuple[str, ...]:
        try:
            return tuple(name for names in self.extractor.labels.values() for name in names)
        except FusenError:  # spaCy also asks while it loads a pipeline, before `from_disk`
            return ()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        model = self.extractor.model
        for batch in batches(docs, batch_size):
            waiting = iter(batch)
            for records, features in model.read(map(self._record, batch)):
                annotations = model.annotate(features, [record.annotation.spans for record in records])
                chances = model.class_probabilities(features) if model.classes else None
                for at, (annotation, doc) in enumerate(zip(annotations, waiting, strict=False)):
                    self._annotate(doc, annotation)
                    if model.classes and chances is not None:
                        pairs = zip(model.classes.labels, chances[at].tolist(), strict=True)
                        doc.cats |= {name: chance for name, chance in pairs if name}
                    yield doc

    def _record(self, doc: Doc) -> Record:
        """A model that finds no spans of its own relates the entities of earlier components."""
        model, spans = self.extractor.model, None
        if model.relations and not model.tagger:
            spans = tuple(Span(each.start_char, each.end_char, each.label_) for each in doc.ents)
        return Record(Document("", doc.text), Annotation(spans))

    def _annotate(self, doc: Doc, annotation: Annotation) -> None:
        from fusen.formats.records import annotation_to_json

        doc._.fusen = annotation_to_json(annotation)
        if not self.extractor.model.tagger:
            return
        spans = annotation.spans or ()
        _split_tokens(doc, spans)
        found = [_span(doc, span) for span in spans]
        doc.spans[self._spans_key] = SpanGroup(doc, spans=found, attrs={"scores": [span.score for span in spans]})
        kept = () if self._overwrite_ents else doc.ents
        taken = {token.i for entity in kept for token in entity}
        free = [span for span in found if taken.isdisjoint(range(span.start, span.end))]
        doc.set_ents(filter_spans([*kept, *free]), default="outside")

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self.extractor.package(path)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Component":
        from fusen.integrations.extractor import load

        self._path, self.extractor = Path(path).resolve(), load(path)
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        packed = io.BytesIO()
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w") as archive:
            self.to_disk(root := Path(folder, "model"))
            for path in sorted(root.rglob("*")):
                archive.write(path, path.relative_to(root))
        return packed.getvalue()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> "Component":
        self._unpacked = tempfile.TemporaryDirectory()  # the encoder reads its files for as long as it lives
        zipfile.ZipFile(io.BytesIO(data)).extractall(self._unpacked.name)
        return self.from_disk(self._unpacked.name)

    def __getstate__(self) -> dict[str, Any]:
        """A worker of `nlp.pipe(n_process=...)` reads the folder itself."""
        return {name: value for name, value in vars(self).items() if name not in ("extractor", "_unpacked")}


@Language.factory(
    "fusen",
    default_config={"path": None, "spans_key": "fusen", "overwrite_ents": False},
    assigns=["doc.ents", "doc.spans", "doc.cats", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
)
def make_component(nlp: Language, name: str, path: str | None, spans_key: str, overwrite_ents: bool) -> Component:
    return Component(path, spans_key, overwrite_ents)
