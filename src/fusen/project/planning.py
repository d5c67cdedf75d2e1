"""Filling the queue of documents to ask next."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from fusen.consensus import by_hand, settle
from fusen.core import Candidate, Span
from fusen.core.batches import batches
from fusen.encoder import Encoder
from fusen.learn import Model, Tagger
from fusen.learn.classifier import Classifier
from fusen.learn.compiled import one_blas_thread
from fusen.learn.neural import NeuralTagger
from fusen.learn.personal import fit_matrix, personal_tagger
from fusen.project.reading import with_votes
from fusen.project.snapshot import pairing_of
from fusen.project.tasks import vote_of
from fusen.project.training import previous_model
from fusen.project.workspace import Workspace
from fusen.selection import DEFAULT_STRATEGY, Strategy, choose_owners, choose_texts
from fusen.store import documents, labels, offers, pool, state, votes
from fusen.store.documents import Stored

QUEUE_LENGTH = 100
_OWN_QUEUE, _OWN_ANSWERS = 15, 150
POOL_DOCUMENTS = 2000
POOL_CHARACTERS = {"en": 250_000, "ja": 110_000, "zh": 70_000}
"""About 60,000 tokens: the sample of open documents from which the next ones are chosen."""
_POOL_PAIRS = 3000
_NEW_PER_ANSWER, _MOST_NEW = 4, 0.1
"""The sample moves on by so many documents with each answer, but by no more than this share at once."""
_STREAM_START = 100  # the first answers teach most, and the few random ones among them would measure little


def pool_of(workspace: Workspace, share: float = 1.0) -> list[Stored]:
    with workspace.database.read() as connection:
        sample = pool.window(connection, POOL_DOCUMENTS)
    limit = int(share * POOL_CHARACTERS[workspace.language])
    return next(batches(sample, limit, lambda each: len(each.document.text)), [])


class _Candidates:
    """Documents to choose from. Each method ranks them for one kind of label, and gives their positions."""

    def __init__(
        self, workspace: Workspace, stored: Sequence[Stored], encoder: Encoder | None, strategy: Strategy
    ) -> None:
        self._workspace, self._encoder, self._strategy = workspace, encoder, strategy
        self._documents = [each.document for each in stored]
        with workspace.database.read() as connection:
            self._pairing, current = pairing_of(connection), votes.current(connection, [each.key for each in stored])
        self._cast = [current[each.key] for each in stored]
        self.texts = workspace.features([each.text for each in self._documents], encoder, remember=True)
        self.model = previous_model(workspace, encoder) or Model(workspace.language)

    def for_spans(self, names: Sequence[str], even_if_given: bool) -> list[int]:
        wanted = [at for at, cast in enumerate(self._cast) if not cast or by_hand(cast).spans is None]
        wanted = wanted or list(range(len(self.texts) * even_if_given))
        texts = [self.texts[at] for at in wanted]
        return [wanted[at] for at in choose_texts(texts, self.model.tagger, QUEUE_LENGTH, self._strategy, names)]

    def for_relations(self) -> list[int]:
        def spans(at: int) -> Sequence[Span]:
            known, tagger = settle(self._cast[at]).spans, self.model.tagger
            return known if known is not None else tagger.spans(self.texts[at]) if tagger else ()

        owned = (
            (at, Candidate(document, *pair))
            for at, document in enumerate(self._documents)
            for pair in self._pairing.pairs(document.text, spans(at))
        )
        return self._for_classifier(next(batches(owned, _POOL_PAIRS), []), self.model.relations)

    def for_classes(self) -> list[int]:
        return self._for_classifier(list(enumerate(map(Candidate, self._documents))), self.model.classes)

    def _for_classifier(self, owned: Sequence[tuple[int, Candidate]], classifier: Classifier | None) -> list[int]:
        instances = self._workspace.instances([item for _, item in owned], self._encoder)
        return choose_owners(instances, [at for at, _ in owned], self.texts, classifier, QUEUE_LENGTH, self._strategy)


def personal_taggers(workspace: Workspace, shared: Tagger, encoder: Encoder | None) -> dict[int, Tagger]:
    """By voter key, for the people at work in a team: the shared tagger under the matrix of their recent answers.

    Where it is unsure, so is the way that this person labels, and their answer tells the consensus most.
    """
    taggers = {}
    with workspace.database.read() as connection:
        at_work = offers.people_at_work(connection)
        for voter, name in at_work.items() if len(at_work) > 1 else ():
            recent = documents.KEY.in_(votes.recently_answered(connection, voter, _OWN_ANSWERS))
            rows = with_votes(connection, recent, ~documents.having("gold"), kinds=["person"])
            answers = [
                (stored.document.text, own.annotation.spans)
                for stored, cast in rows
                if (own := vote_of(cast, name)) and own.annotation.spans is not None
            ]
            features = workspace.features([text for text, _ in answers], encoder, remember=True)
            if answers:
                taggers[voter] = personal_tagger(
                    shared, fit_matrix(shared, zip(features, (spans for _, spans in answers), strict=True))
                )
    return taggers


def _rank(
    workspace: Workspace, stored: Sequence[Stored], encoder: Encoder | None, strategy: Strategy
) -> dict[int, list[int]]:
    """Document keys for everyone, and for some people by their voter's key. Each kind of label chooses in turn."""
    with workspace.database.read() as connection:
        scheme = labels.all_labels(connection)
    kinds, names = {label.kind for label in scheme} or {"span"}, [each.name for each in scheme if each.kind == "span"]
    candidates = _Candidates(workspace, stored, encoder, strategy)
    with one_blas_thread():
        rankings = [
            candidates.for_relations() if "relation" in kinds else [],
            candidates.for_spans(names, even_if_given=kinds == {"span"}) if "span" in kinds else [],
            candidates.for_classes() if "class" in kinds else [],
        ]
    chosen = list(dict.fromkeys(at for at in chain.from_iterable(zip_longest(*rankings)) if at is not None))
    queues, shared = {offers.EVERYONE: chosen}, candidates.model.tagger
    if kinds == {"span"} and shared and not isinstance(shared, NeuralTagger):
        shortlist = [candidates.texts[at] for at in chosen]
        for voter, tagger in personal_taggers(workspace, shared, encoder).items():
            with one_blas_thread():
                queues[voter] = [chosen[at] for at in choose_texts(shortlist, tagger, _OWN_QUEUE, strategy)]
    return {voter: [stored[at].key for at in queue] for voter, queue in queues.items()}


def _with_stream(queue: list[int], stream: Sequence[Stored], ahead: int) -> list[int]:
    """Put a document of the stream in every tenth place, the first after `ahead` others."""
    merged = list(queue)
    for place, stored in zip(range(ahead, len(queue) + 1, pool.STREAM_EVERY), stream, strict=False):
        merged.insert(place, stored.key)
    return merged


def plan(
    workspace: Workspace, encoder: Encoder | None, share: float = 1.0, strategy: Strategy = DEFAULT_STRATEGY
) -> bool:
    """Rank a share of the pool, with what is left of the last choice. Returns whether the pool can still grow."""
    if strategy == "random":  # with no queue, documents come in random order
        return False
    sample = pool_of(workspace, share)
    with workspace.database.read() as connection:
        candidates = list({each.key: each for each in (*sample, *pool.queued(connection))}.values())
    queues = _rank(workspace, candidates, encoder, strategy)
    with workspace.database.write(durable=False) as connection:
        answered = documents.count(connection, "answered")
        measured = len(pool.stream(connection, pool.STREAM_LENGTH, answered=True))
        stream = pool.stream(connection, QUEUE_LENGTH, answered=False) if measured < pool.STREAM_LENGTH else []
        ahead = max(0, _STREAM_START + (measured + 1) * pool.STREAM_EVERY - 1 - answered)
        offers.set_queue(connection, {voter: _with_stream(queue, stream, ahead) for voter, queue in queues.items()})
        new_answers = answered - state.get(connection, "planned_at", answered)
        if (step := min(_NEW_PER_ANSWER * new_answers, int(_MOST_NEW * len(sample)))) > 0:
            pool.move_window(connection, sample[step])
        state.put(connection, "planned_at", answered)
    return share < 1 and len(sample) < len(pool_of(workspace))
