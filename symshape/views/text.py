"""Text for people: colour, aligned columns, and never an escape that a model wrote."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symshape.wording import printable

_CODES = {"heading": "1", "faint": "2", "bad": "1;31", "good": "32", "notice": "33", "size": "36", "data": "35"}
_MAX_PADDED_WIDTH = 56
"""A wider cell overhangs its column, so that one long formula does not push every row off the screen."""


@dataclass(frozen=True)
class Paint:
    """Makes text safe to print, and colours it."""

    colour: bool

    def __call__(self, text: str, style: str | None = None) -> str:
        text = printable(text)
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and style and text else text

    def lines(self, text: str, indent: str = "") -> str:
        return "\n".join(indent + "\t".join(map(self, line.split("\t"))) for line in text.split("\n"))

    def cell(self, text: str, style: str | None = None) -> Cell:
        return Cell(self(text, style), width_of(text))


PLAIN = Paint(colour=False)


class Cell(NamedTuple):
    painted: str
    width: int


def width_of(text: str) -> int:
    """Count a terminal's columns: two for an East Asian character, and none for an accent."""
    text = printable(text)
    if text.isascii():
        return len(text)
    spacing = [character for character in text if unicodedata.category(character) not in ("Mn", "Me")]
    return len(spacing) + sum(unicodedata.east_asian_width(character) in ("W", "F") for character in spacing)


def aligned(rows: Sequence[Sequence[Cell]]) -> list[str]:
    """Return each row as an indented line. Nothing is ever cut short."""
    widths = [
        max((cell.width for cell in column if cell.width <= _MAX_PADDED_WIDTH), default=0)
        for column in zip(*rows, strict=True)
    ]
    lines = []
    for row in rows:
        padded = [cell.painted + " " * (width - cell.width) for cell, width in zip(row, widths, strict=True)]
        lines.append(f"  {'  '.join(padded)}".rstrip())
    return lines


def aligned_together(sections: Mapping[str, Sequence[Sequence[Cell]]]) -> dict[str, list[str]]:
    lines = iter(aligned([row for rows in sections.values() for row in rows]))
    return {title: [next(lines) for _ in rows] for title, rows in sections.items()}


def format_sections(sections: Mapping[str, Sequence[str]], paint: Paint) -> str:
    """Put each section's lines under its title. An empty section is left out."""
    return "\n".join("\n".join([paint(title, "heading"), *lines, ""]) for title, lines in sections.items() if lines)
