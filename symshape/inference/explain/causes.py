"""Finding which facts an effect rests on.

Facts reach later ops through the types that they simplify, so a walk's own facts do not show what they rest on. Two
searches do. One walks the program with all facts withheld, which gives each in the inputs' own symbols, and looks among
those for a clash. That misses what a rule would have decided differently with the facts. The other walks the program
again and again with some facts left out, until each one that remains is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import cast

from symshape.constraints import Fact, Facts
from symshape.constraints.minimal import clashing_subset, minimal_subset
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


class Unsimplified:
    """A walk in which no fact simplifies anything, and the facts that its ops state."""

    def __init__(self, request: Request) -> None:
        self._facts: list[Fact] = []
        self.walker = request.walk(withheld=self._facts)

    def clashing(self, is_demand: Callable[[FactKey], bool], candidates: Iterable[Fact]) -> list[FactKey] | None:
        """Return a minimal set of the candidates with which the demands clash, if there is one."""
        keys = set(map(key_of, candidates))
        demands = [fact for fact in self._facts if is_demand(key_of(fact))]
        others = [fact for fact in self._facts if key_of(fact) in keys]
        found = clashing_subset(Facts(self.walker.symbols), demands, others)
        return None if found is None else list(map(key_of, found))


def facts_among(walker: Walker, keys: Iterable[FactKey]) -> list[Fact]:
    wanted = set(keys)
    return [fact for fact in walker.facts.log if key_of(fact) in wanted]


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
    return facts if len(kept) == len(keys) else facts_among(request.walk(Admitted(kept, also)), kept)
