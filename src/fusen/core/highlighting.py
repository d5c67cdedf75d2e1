"""Records as HTML, for notebooks. Styles are inline, as notebooks drop style sheets; all text is escaped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise
from zlib import crc32

from fusen.core.values import Record, Span

RECORDS_SHOWN, CHARACTERS_SHOWN = 20, 10_000

Tints = dict[str, str]
_HUES = (212, 27, 145, 275, 350, 182, 55, 95)
_BOX = "margin:.4em 0;padding:.5em .8em;border-left:3px solid #fbcf3b;text-align:left"
_MUTED = "opacity:.65;font-size:.8em"


def _text(text: str) -> str:
    # In its own element a dollar sign has no partner, so Jupyter does not typeset what lies between two.
    return escape(text).replace("$", "<span>$</span>")


def _tints(labels: Iterable[str]) -> Tints:
    """Translucent, to suit light and dark themes. A label keeps its hue from cell to cell, unless another has it."""
    free: list[int] = []
    tints = {}
    for label in sorted(set(labels)):
        free = free or list(_HUES)
        wanted = _HUES[crc32(label.encode()) % len(_HUES)]
        hue = free.pop(free.index(wanted) if wanted in free else 0)
        tints[label] = f"background:hsla({hue},75%,55%,.28);color:inherit"
    return tints


def _tag(tints: Tints, label: str, score: float | None = None) -> str:
    title = "" if score is None else f' title="{score:.2f}"'
    style = f"{tints[label]};margin:0 .2em;padding:.1em .35em;border-radius:4px;font-size:.7em;font-weight:700"
    return f'<small style="{style}"{title}>{_text(label or "?")}</small>'


def _marked(tints: Tints, text: str, spans: Sequence[Span]) -> str:
    """The text appears once. Where spans overlap, it has the tint of the one that started last."""
    starting: dict[int, list[int]] = defaultdict(list)
    ending: dict[int, list[int]] = defaultdict(list)
    spans = sorted((span for span in spans if span.start < len(text)), key=lambda span: (span.start, -span.end))
    for at, span in enumerate(spans):
        starting[span.start].append(at)
        ending[min(span.end, len(text))].append(at)
    html, inside = [], dict[int, None]()
    for start, end in pairwise(sorted({0, *starting, *ending, len(text)})):
        inside |= dict.fromkeys(starting[start])
        piece = _text(text[start:end])
        html.append(f'<mark style="{tints[spans[next(reversed(inside))].label]}">{piece}</mark>' if inside else piece)
        for at in reversed(ending[end]):
            html.append(_tag(tints, spans[at].label, spans[at].score))
            del inside[at]
    return "".join(html)


def _record(tints: Tints, record: Record) -> str:
    text, annotation = record.document.text, record.annotation
    about = _text(" · ".join(filter(None, [record.document.id, record.worker])))
    classes = "".join(_tag(tints, name, annotation.class_score) for name in annotation.classes or ())
    body = _marked(tints, text[:CHARACTERS_SHOWN], annotation.spans or ()) + "…" * (len(text) > CHARACTERS_SHOWN)
    links = "".join(
        f'<div style="font-size:.9em">{_text(text[head.start : head.end])} {_tag(tints, link.label, link.score)}→ '
        f"{_text(text[tail.start : tail.end])}</div>"
        for head, tail, link in annotation.links()
    )
    return (
        f'<div style="{_BOX}"><span style="{_MUTED}">{about}</span> {classes}'
        f'<div style="white-space:pre-wrap;line-height:1.9">{body}</div>{links}</div>'
    )


def records_html(records: Sequence[Record]) -> str:
    shown, more = records[:RECORDS_SHOWN], len(records) - RECORDS_SHOWN
    tints = _tints(name for record in shown for _, name in record.annotation.labels())
    rest = f'<div style="{_MUTED}">and {more:,} more</div>' if more > 0 else ""
    return f"<div>{''.join(_record(tints, record) for record in shown)}{rest}</div>"
