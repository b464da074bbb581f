"""Finding a minimal set of causes for an effect, by trying subsets (Junker's QuickXplain)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def minimal_subset(causes: list[T], suffices: Callable[[list[T]], bool], attempts: int) -> list[T]:
    """Return causes that suffice and of which none can be spared. Past `attempts` tries, some spare ones may stay."""

    def enough(subset: list[T]) -> bool:
        nonlocal attempts
        attempts -= 1
        return attempts >= 0 and suffices(subset)

    def needed(given: list[T], changed: bool, candidates: list[T]) -> list[T]:
        if not candidates or (changed and enough(given)):
            return []
        if len(candidates) == 1 or attempts <= 0:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = needed(given + early, True, late)
        return needed(given + from_late, bool(from_late), early) + from_late

    return needed([], True, causes)
