"""Words for messages."""

from __future__ import annotations

from collections.abc import Iterable


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a hint to append to a message, such as `; did you mean 'seq'?`, or nothing."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.4)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def counted(count: int, noun: str) -> str:
    """Return `1 result` or `2 results`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def printable(text: str) -> str:
    """Spell out control characters, so that a name from a model cannot become a terminal escape."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
