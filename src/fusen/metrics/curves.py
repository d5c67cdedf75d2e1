"""A picture of learning curves."""

import math
from collections.abc import Mapping, Sequence
from html import escape

Curves = Mapping[str, Sequence[tuple[float, float]]]
"""By name, points of effort and F1."""

_COLORS = ("#2f7de1", "#e0731d", "#2e9e6b", "#b058c9", "#858175")
_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _BOTTOM = 320, 270, 40, 30, 22, 44
_LEGEND, _LETTER = 26, 7


def _ticks(most: float) -> list[int]:
    magnitude = 10 ** math.floor(math.log10(max(1, most / 4)))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if most <= 4 * factor * magnitude)
    return list(range(0, math.ceil(max(1, most) / step) * step + 1, step))


def _panel(title: str, effort: str, curves: Curves, colors: Mapping[str, str]) -> str:
    efforts, scores = zip(*(point for points in curves.values() for point in points), strict=True)
    ticks, lowest = _ticks(max(efforts)), min(9, int(10 * min(scores)))

    def x(value: float) -> float:
        return round(_LEFT + value / ticks[-1] * (_WIDTH - _LEFT - _RIGHT), 1)

    def y(f1: float) -> float:
        return round(_TOP + (1 - f1) / (1 - lowest / 10) * (_HEIGHT - _TOP - _BOTTOM), 1)

    middle = x(ticks[-1] / 2)
    parts = [
        f'<text x="{middle}" y="16" font-weight="600">{escape(title)}</text>',
        f'<text x="{middle}" y="{_HEIGHT - 8}">{escape(effort)}</text>',
        *(f'<text x="{x(tick)}" y="{_HEIGHT - _BOTTOM + 17}">{tick:,}</text>' for tick in ticks),
    ]
    for tenth in range(lowest, 11):
        parts.append(f'<path d="M{_LEFT} {y(tenth / 10)}H{x(ticks[-1])}" stroke="#858175" opacity="0.25"/>')
        parts.append(f'<text x="{_LEFT - 16}" y="{y(tenth / 10) + 4}">{10 * tenth}</text>')
    for name, points in curves.items():
        line = " ".join(f"{x(at)},{y(f1)}" for at, f1 in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colors[name]}" stroke-width="2"/>')
        parts += [f'<circle cx="{x(at)}" cy="{y(f1)}" r="3" fill="{colors[name]}"/>' for at, f1 in points]
    return "".join(parts)


def curves_svg(panels: Sequence[tuple[str, str, Curves]]) -> str:
    """Panels side by side, each with its title, the name of its unit of effort, and its curves."""
    names = dict.fromkeys(name for *_, curves in panels for name in curves)
    colors = {name: _COLORS[at % len(_COLORS)] for at, name in enumerate(names)}
    parts = [f'<g transform="translate({at * _WIDTH})">{_panel(*each, colors)}</g>' for at, each in enumerate(panels)]
    left = _LEFT
    for name, color in colors.items():
        parts.append(f'<circle cx="{left}" cy="{_HEIGHT + 10}" r="5" fill="{color}"/>')
        parts.append(f'<text x="{left + 10}" y="{_HEIGHT + 14}" text-anchor="start">{escape(name)}</text>')
        left += 36 + _LETTER * len(name)
    width, height = len(panels) * _WIDTH, _HEIGHT + _LEGEND
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    look = 'font-family="system-ui, sans-serif" font-size="12" fill="#858175" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {look}>{"".join(parts)}</svg>\n'
