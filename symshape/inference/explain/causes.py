"""Finding which facts an effect rests on.

Facts reach later ops through the types that they simplify, so no path in a graph shows them all. Instead the program
is walked again with some facts left out, until each one that remains is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import cast

from symshape.constraints import Fact
from symshape.constraints.minimal import minimal_subset
from symshape.dims import show
from symshape.findings import Constraint
from symshape.inference.program import Request
from symshape.inference.walk.state import FactKey
from symshape.inference.walk.walker import Walker
from symshape.ir.provenance import describe_source


def as_constraint(fact: Fact) -> Constraint:
    return Constraint(show(fact.condition), fact.kind, describe_source(fact.source), fact.reason)


def key_of(fact: Fact) -> FactKey:
    return fact.source, fact.number


class Admitted:
    """The facts that a trial walk may state: those listed, and those that pass a test."""

    def __init__(self, keys: Iterable[FactKey], also: Callable[[FactKey], bool]) -> None:
        self._keys = set(keys)
        self._also = also

    def __contains__(self, key: object) -> bool:
        return key in self._keys or self._also(cast("FactKey", key))


def needed_facts(
    request: Request,
    facts: list[Fact],
    shows_effect: Callable[[Walker], bool],
    attempts: int,
    also: Callable[[FactKey], bool] = lambda _key: False,
) -> list[Fact]:
    """Return a minimal subset of the facts with which a walk still shows the effect, each in its op's own words."""
    keys = list(dict.fromkeys(map(key_of, facts)))
    kept = minimal_subset(keys, lambda subset: shows_effect(request.walk(Admitted(subset, also))), attempts)
    if len(kept) < len(keys):
        facts = request.walk(Admitted(kept, also)).facts.log
    wanted = set(kept)
    return [fact for fact in facts if key_of(fact) in wanted]
