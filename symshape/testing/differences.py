"""What a comparison of two snapshots finds, and how grave that is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

_MAX_LINES = 20


class Verdict(IntEnum):
    """From best to worst."""

    NOTE = 0
    GAIN = 1
    UNDECIDED = 2
    REGRESSION = 3

    @property
    def fails(self) -> bool:
        return self >= Verdict.UNDECIDED

    @property
    def word(self) -> str:
        """What is said of a program whose worst difference is this."""
        return ("ok", "improved", "undecided", "regressed")[self]


class Difference(NamedTuple):
    verdict: Verdict
    text: str

    def __str__(self) -> str:
        return f"{self.verdict.name.lower()}: {self.text}"


def verdict_of(differences: Iterable[Difference]) -> Verdict:
    return max((difference.verdict for difference in differences), default=Verdict.NOTE)


def summarize(differences: Sequence[Difference]) -> list[str]:
    """Return a line for each of the first differences, and for each note, as those may explain them."""
    notes = [str(difference) for difference in differences if difference.verdict == Verdict.NOTE]
    others = [str(difference) for difference in differences if difference.verdict != Verdict.NOTE]
    return _shortened(others) + _shortened(notes)


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _MAX_LINES:
        return lines
    return [*lines[:_MAX_LINES], f"and {len(lines) - _MAX_LINES} more"]
