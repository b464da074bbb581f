"""Finding which facts a contradiction or a dim rests on.

Facts reach later ops through the types that they simplify, so no path in a graph shows them all. Instead the program
is walked again with some facts left out, until each one that remains is needed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from symshape.constraints import ClashError, Fact, Facts
from symshape.constraints.claims import USER
from symshape.constraints.minimal import minimal_subset
from symshape.dims import Symbol, eq, show
from symshape.dims.nodes import Equal
from symshape.findings import Constraint, Contradiction
from symshape.inference.program import Request
from symshape.inference.walk.state import Failure
from symshape.inference.walk.walker import Walker
from symshape.ir.provenance import describe_source

Key = tuple[Hashable, int]

_OP_VISITS = 400_000
"""How much walking one run's explanations may take. Past it they may name facts that are not needed."""
_MAX_DISTANCE = 512


def as_constraint(fact: Fact) -> Constraint:
    return Constraint(show(fact.condition), fact.kind, describe_source(fact.source), fact.reason)


class _Admitted:
    def __init__(self, keys: list[Key], also: Callable[[Hashable, int], bool]) -> None:
        self._keys, self._also = set(keys), also

    def __contains__(self, key: object) -> bool:
        return key in self._keys or self._also(*key)  # type: ignore[misc]


def needed_facts(
    request: Request,
    facts: list[Fact],
    shows_effect: Callable[[Walker], bool],
    attempts: int,
    also: Callable[[Hashable, int], bool] = lambda _source, _number: False,
) -> list[Fact]:
    """Return a minimal subset of the facts with which a walk still shows the effect, each in its op's own words."""
    keys = list(dict.fromkeys((fact.source, fact.number) for fact in facts))
    kept = minimal_subset(keys, lambda subset: shows_effect(request.walk(_Admitted(subset, also))), attempts)
    if len(kept) < len(keys):
        facts = request.walk(_Admitted(kept, also)).scope.facts.log
    wanted = set(kept)
    return [fact for fact in facts if (fact.source, fact.number) in wanted]


def attempts_for(walker: Walker, questions: int = 1) -> int:
    return _OP_VISITS // ((len(walker.steps) + 20 * len(walker.scope.facts.log) + 50) * questions)


def contradictions(request: Request, walker: Walker) -> list[Contradiction]:
    """Explain each failure. One that only repeats an earlier one, for the same reasons, is left out."""
    found: list[Contradiction] = []
    pending, budget = walker.failures, attempts_for(walker)
    attempts = max(budget // len(pending), 24)
    while pending:
        failure, *pending = pending
        can_afford = len(found) * attempts <= budget
        causes = _causes(request, walker, failure, attempts if can_afford else 0)
        source, operands = describe_source(failure.source), tuple(map(str, failure.operands))
        nearest = dict(_nearest_sizes(request, causes)) if can_afford else {}
        new = Contradiction(source, failure.problem, operands, tuple(map(as_constraint, causes)), nearest)
        if new not in found[-1:]:
            found.append(new)
        if can_afford and causes and (alike := {other.source for other in pending if other.problem == failure.problem}):
            repeats = _failing(request, alike, causes) - _failing(request, alike, [])
            pending = [other for other in pending if other.source not in repeats]
    return found


def _failing(request: Request, sources: set[Hashable], facts: list[Fact]) -> set[Hashable]:
    """Return which of these ops fail when nothing but these facts and their own is known."""
    trial = request.walk(_Admitted([(fact.source, fact.number) for fact in facts], lambda source, _: source in sources))
    return {failure.source for failure in trial.failures} & sources


def _causes(request: Request, walker: Walker, failure: Failure, attempts: int) -> list[Fact]:
    def is_own(source: Hashable, number: int) -> bool:
        return source == failure.source and failure.number in (None, number)

    def still_fails(trial: Walker) -> bool:
        return any(other.source == failure.source and other.number == failure.number for other in trial.failures)

    order = {source: position for position, source in enumerate(walker.steps)}
    earlier = [
        fact
        for fact in walker.scope.facts.log
        if not is_own(fact.source, fact.number) and order.get(fact.source, -1) <= order.get(failure.source, len(order))  # type: ignore[call-overload]
    ]
    return needed_facts(request, earlier, still_fails, attempts, is_own) if attempts else earlier[-8:]


def _nearest_sizes(request: Request, causes: list[Fact]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """For each size that the user fixed, find the nearest ones at which the program has no contradiction."""
    fixed = [fact for fact in causes if fact.source == USER and isinstance(fact.condition, Equal)]
    for fact in fixed:
        assert isinstance(fact.condition, Equal)
        symbol, size = fact.condition.core, fact.condition.limit
        if not isinstance(symbol, Symbol):
            continue
        others = [c for n, c in enumerate(request.assumptions) if n != fact.number]
        free = replace(request, assumptions=others).walk()
        if free.failures:  # other bound sizes fail too, so leave them all free
            free = replace(request, assumptions=[c for c in others if not isinstance(c.value, Equal)]).walk()
        if not free.failures:
            facts = free.scope.facts
            low, high = facts.bounds(symbol)
            below, above = range(min(size - 1, high), low - 1, -1), range(max(size + 1, low), high + 1)
            sizes = [
                next((n for n in side[:_MAX_DISTANCE] if _allows(facts, symbol, n)), None) for side in (below, above)
            ]
            if working := [n for n in sizes if n is not None]:
                yield symbol.name, (size, *working)


def _allows(facts: Facts, symbol: Symbol, size: int) -> bool:
    try:
        facts.fork().add(Fact(eq(symbol, size), "assumed", USER))
    except ClashError:
        return False
    return True
