"""Finding a minimal set of causes for an effect, by trying subsets (Junker's QuickXplain)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from symshape.constraints.components import Components
from symshape.constraints.facts import Fact, Facts
from symshape.dims import symbols_of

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
        early, late = _halves(candidates)
        from_late = needed(given + early, True, late)
        return needed(given + from_late, bool(from_late), early) + from_late

    return needed([], True, causes)


def clashing_subset(store: Facts, demands: list[Fact], facts: list[Fact]) -> list[Fact] | None:
    """Return a minimal set of the facts that clashes with the demands, or None if all of them together do not.

    It looks only at the demands' component. What is given stays in the store while the rest is halved, so that each
    fact is added once for each halving.
    """

    def clash(added: list[Fact]) -> bool:
        return not all(map(store.try_add, added))

    def needed_beside(given: list[Fact], candidates: list[Fact]) -> list[Fact]:
        with store.scoped():
            if clash(given):
                return []
            if len(candidates) <= 1:
                return candidates
            early, late = _halves(candidates)
            from_late = needed_beside(early, late)
            return needed_beside(from_late, early) + from_late

    component = Components(fact.condition for fact in facts).around(demand.condition for demand in demands)
    near = [fact for fact in facts if not component.isdisjoint(symbols_of([fact.condition]))]
    with store.scoped():
        if not clash([*near, *demands]):
            return None
    return needed_beside(demands, near)


def _halves(items: list[T]) -> tuple[list[T], list[T]]:
    middle = len(items) // 2
    return items[:middle], items[middle:]
