"""A table of ratios, and its picture."""

from dataclasses import dataclass
from html import escape
from typing import Any

_CELL_WIDTH, _CELL_HEIGHT, _LETTER = 62, 32, 7.5
_LONGEST_NAME = 24


@dataclass(frozen=True, slots=True)
class HeatMap:
    """`values[row][column]` lies between 0 and 1, or is None where there is nothing to measure."""

    rows: list[str]
    columns: list[str]
    values: list[list[float | None]]

    def to_json(self) -> dict[str, Any]:
        return {"rows": self.rows, "columns": self.columns, "values": self.values}

    @staticmethod
    def colors(value: float) -> tuple[str, str]:
        """A cell's background and ink."""
        shade = max(0.0, value)
        channels = (round(pale + shade * (deep - pale)) for pale, deep in ((253, 14), (246, 84), (222, 150)))
        return f"#{bytes(channels).hex()}", "#ffffff" if shade > 0.6 else "#222222"

    def svg(self) -> str:
        rows, columns = ([_shortened(name) for name in names] for names in (self.rows, self.columns))
        left, slant = 16 + max(map(_width, rows), default=0), 0.75 * max(map(_width, columns), default=0)
        top = 20 + slant
        parts = []
        for at, name in enumerate(columns):
            place = f"translate({left + (at + 0.4) * _CELL_WIDTH},{top - 8}) rotate(-45)"
            parts.append(f'<text transform="{place}">{escape(name)}</text>')
        for row, (name, values) in enumerate(zip(rows, self.values, strict=True)):
            y = top + row * _CELL_HEIGHT
            parts.append(f'<text x="{left - 8}" y="{y + 20}" text-anchor="end">{escape(name)}</text>')
            parts += [_cell(left + at * _CELL_WIDTH, y, value) for at, value in enumerate(values) if value is not None]
        width, height = left + len(columns) * _CELL_WIDTH + slant, top + len(rows) * _CELL_HEIGHT
        size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        look = 'font-family="system-ui, sans-serif" font-size="13" fill="#858175"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {look}>{"".join(parts)}</svg>'

    def _repr_svg_(self) -> str:
        return self.svg()


def _shortened(name: str) -> str:
    printable = "".join(filter(str.isprintable, name))
    return printable if len(printable) <= _LONGEST_NAME else printable[: _LONGEST_NAME - 1] + "…"


def _width(name: str) -> float:
    return sum(_LETTER if letter.isascii() else 2 * _LETTER for letter in name)


def _cell(x: float, y: float, value: float) -> str:
    color, ink = HeatMap.colors(value)
    return (
        f'<rect x="{x}" y="{y}" width="{_CELL_WIDTH - 2}" height="{_CELL_HEIGHT - 2}" rx="4" fill="{color}"/>'
        f'<text x="{x + _CELL_WIDTH / 2 - 1}" y="{y + 20}" text-anchor="middle" fill="{ink}">{100 * value:.1f}</text>'
    )
