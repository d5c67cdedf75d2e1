"""Filling the queue of documents to ask next."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from fusen.consensus import by_hand, settle
from fusen.core import Span, Vote
from fusen.core.batches import batches
from fusen.encoder import Encoder
from fusen.learn import Features, Model, Tagger
from fusen.learn.compiled import one_blas_thread
from fusen.learn.instances import describe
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
from fusen.text.pairs import Pairing

QUEUE_LENGTH = 100
_OWN_QUEUE, _OWN_ANSWERS = 15, 150
POOL_DOCUMENTS = 2000
POOL_CHARACTERS = {"en": 250_000, "ja": 110_000, "zh": 70_000}
"""About 60,000 tokens: the sample of open documents from which the next ones are chosen."""
_POOL_PAIRS = 3000
_NEW_PER_ANSWER, _MOST_NEW = 4, 0.1
"""The sample moves on by so many documents with each answer, but by no more than this share at once."""


def pool_of(workspace: Workspace, share: float = 1.0) -> list[Stored]:
    with workspace.database.read() as connection:
        sample = pool.window(connection, POOL_DOCUMENTS)
    limit = int(share * POOL_CHARACTERS[workspace.language])
    return next(batches(sample, limit, lambda each: len(each.document.text)), [])


def _for_spans(texts: Sequence[Features], cast: Sequence[list[Vote]], model: Model, strategy: Strategy) -> list[int]:
    wanted = [at for at, votes in enumerate(cast) if by_hand(votes).spans is None] or range(len(texts))
    return [wanted[at] for at in choose_texts([texts[at] for at in wanted], model.tagger, QUEUE_LENGTH, strategy)]


def _for_relations(
    texts: Sequence[Features], cast: Sequence[list[Vote]], model: Model, pairing: Pairing, strategy: Strategy
) -> list[int]:
    def spans(at: int) -> Sequence[Span]:
        known = settle(cast[at]).spans
        return known if known is not None else model.tagger.spans(texts[at]) if model.tagger else ()

    owned = ((at, pair) for at, text in enumerate(texts) for pair in pairing.pairs(text.tokens.text, spans(at)))
    pairs = next(batches(owned, _POOL_PAIRS), [])
    instances = describe((texts[at], *pair) for at, pair in pairs)
    return choose_owners(instances, [at for at, _ in pairs], texts, model.relations, QUEUE_LENGTH, strategy)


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
    workspace: Workspace, candidates: Sequence[Stored], encoder: Encoder | None, strategy: Strategy
) -> dict[int, list[int]]:
    """Document keys for everyone, and for some people by their voter's key. Each kind of label chooses in turn."""
    with workspace.database.read() as connection:
        kinds = {label.kind for label in labels.all_labels(connection)} or {"span"}
        pairing, current = pairing_of(connection), votes.current(connection, [each.key for each in candidates])
    cast = [current[each.key] for each in candidates]
    texts = workspace.features([each.document.text for each in candidates], encoder, remember=True)
    model = previous_model(workspace, encoder) or Model(workspace.language)
    rankings = []
    with one_blas_thread():
        if "relation" in kinds:
            rankings.append(_for_relations(texts, cast, model, pairing, strategy))
        if "span" in kinds and (kinds == {"span"} or any(by_hand(each).spans is None for each in cast)):
            rankings.append(_for_spans(texts, cast, model, strategy))
        if "class" in kinds:
            instances = describe((text, None, None) for text in texts)
            rankings.append(choose_owners(instances, range(len(texts)), texts, model.classes, QUEUE_LENGTH, strategy))
    chosen = list(dict.fromkeys(at for at in chain.from_iterable(zip_longest(*rankings)) if at is not None))
    queues = {offers.EVERYONE: chosen}
    if kinds == {"span"} and model.tagger and not isinstance(model.tagger, NeuralTagger):
        shortlist = [texts[at] for at in chosen]
        for voter, tagger in personal_taggers(workspace, model.tagger, encoder).items():
            with one_blas_thread():
                queues[voter] = [chosen[at] for at in choose_texts(shortlist, tagger, _OWN_QUEUE, strategy)]
    return {voter: [candidates[at].key for at in queue] for voter, queue in queues.items()}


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
        ahead = max(0, (measured + 1) * pool.STREAM_EVERY - 1 - answered)
        offers.set_queue(connection, {voter: _with_stream(queue, stream, ahead) for voter, queue in queues.items()})
        new_answers = answered - state.get(connection, "planned_at", answered)
        if (step := min(_NEW_PER_ANSWER * new_answers, int(_MOST_NEW * len(sample)))) > 0:
            pool.move_window(connection, sample[step])
        state.put(connection, "planned_at", answered)
    return share < 1 and len(sample) < len(pool_of(workspace))
