"""How many clicks, drags and keys the labelling page needs to turn its suggestions into an answer.

Moving the pointer is free, as it is in any tool. The page's keys are in docs/labelling.md.
"""

from bisect import bisect_left
from collections.abc import Sequence

from fusen.core import Annotation, Span
from fusen.metrics.evaluation import items_of

_DRAW = 2  # a drag and a label's key; for a relation, its key and a click on its other end
_SAVE = 1


def count_actions(
    truth: Annotation, suggested: Annotation, tokens: Sequence[tuple[int, int]], multiple_classes: bool = False
) -> int:
    """The cheaper of two ways: mend the suggestions and press Enter, or accept the right ones and press Shift+Enter."""
    true, offered = items_of(truth), items_of(suggested)
    making, right, wrong = _on_spans(truth.spans or (), suggested.spans or (), tokens)

    links, offered_links = true.get("relation", set()), offered.get("relation", set())
    retyped = {place for _, place in links - offered_links} & {place for _, place in offered_links - links}
    making += _DRAW * len(links - offered_links) - len(retyped)
    right += len(links & offered_links)
    wrong += len(offered_links - links) - len(retyped)

    classes, offered_classes = true.get("class", set()), offered.get("class", set())
    making += len(classes - offered_classes)
    right += len(classes & offered_classes)
    if multiple_classes or not classes:  # otherwise the right class takes the wrong one's place
        wrong += 2 * len(offered_classes - classes)  # its key accepts it, and then removes it
    return making + min(right, wrong) + _SAVE


def _on_spans(
    truth: Sequence[Span], suggested: Sequence[Span], tokens: Sequence[tuple[int, int]]
) -> tuple[int, int, int]:
    """The actions that make the missing spans, and the numbers of right and wrong suggestions that they leave."""
    missing = set(truth).difference(suggested)
    spare = set(suggested).difference(truth)
    making = 0
    for span in sorted(missing):
        near = next((each for each in sorted(spare) if _is_one_key_from(each, span, tokens)), None)
        making += 1 if near else _DRAW
        spare = {each for each in spare if not each.overlaps(span)}  # a span clears the suggestions under it
    right = set(truth).intersection(suggested)
    in_the_way = {span for span in right if any(map(span.overlaps, missing))}  # these are accepted first
    return making + len(in_the_way), len(right - in_the_way), sum(bool(span.label) for span in spare)


def _is_one_key_from(suggestion: Span, span: Span, tokens: Sequence[tuple[int, int]]) -> bool:
    """A label's key retypes a suggestion; comma and full stop move one of its edges by a token."""
    if (suggestion.start, suggestion.end) == (span.start, span.end):
        return True
    if suggestion.label != span.label or (suggestion.start != span.start and suggestion.end != span.end):
        return False
    side = int(suggestion.start == span.start)
    edges = sorted((each.start, each.end)[side] for each in (suggestion, span))
    at = bisect_left(tokens, edges[0], key=lambda token: token[side])
    return [token[side] for token in tokens[at : at + 2]] == edges
