"""From a walk's failures to contradictions: each with its causes and a hint, less those that follow from others."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from symshape.constraints import Fact
from symshape.dims import Dim, symbols_of
from symshape.findings import Contradiction
from symshape.inference.explain.causes import Admitted, Unsimplified, as_constraint, facts_among, key_of, needed_facts
from symshape.inference.explain.hints import Hints
from symshape.inference.giving_way import attempts_for
from symshape.inference.program import Request
from symshape.inference.walk.records import Failure
from symshape.inference.walk.state import FactKey
from symshape.inference.walk.walker import Walker
from symshape.ir.provenance import describe_source

_LEAST_ATTEMPTS = 24
_LATEST_FACTS = 8
"""Once the budget for walks is spent, so many stand in for the causes."""


def contradictions(request: Request, walker: Walker) -> list[Contradiction]:
    """Explain a walk's failures. If it did without the engine's assumptions, they return where that changes nothing."""
    if request.may_assume is not None:
        plainer = replace(request, may_assume=None)
        plainer_walker = plainer.walk()
        if _sources(plainer_walker.failures) == _sources(walker.failures):
            found = _explained(plainer, plainer_walker)
            if all(cause.reason in (None, "user") for one in found for cause in one.causes):
                return found
    return _explained(request, walker)


def _sources(failures: list[Failure]) -> set[Hashable]:
    return {failure.source for failure in failures}


def _explained(request: Request, walker: Walker) -> list[Contradiction]:
    first, *others = walker.failures
    pending = [first, *(failure for failure in others if not _follows_on(walker, _dims_in(failure)))]
    budget = attempts_for(walker)
    attempts = max(budget // len(pending), _LEAST_ATTEMPTS)
    hints = Hints(request)
    unsimplified = Unsimplified(request)
    found: list[Contradiction] = []
    while pending:
        failure = pending.pop(0)
        can_afford = len(found) * attempts <= budget
        causes = _causes(request, walker, unsimplified, failure, attempts if can_afford else 0)
        if found and _follows_on(walker, [cause.condition for cause in causes]):
            continue
        operands = tuple(map(str, failure.operands))
        new = Contradiction(
            describe_source(failure.source), failure.problem, operands, tuple(map(as_constraint, causes))
        )
        if can_afford:
            new = hints.added_to(new, causes)
            pending = _without_repeats(request, pending, failure, causes)
        if new not in found[-1:]:
            found.append(new)
    return found


def _dims_in(failure: Failure) -> list[Dim]:
    return [dim for operand in failure.operands for dim in operand.as_written().all_dims()]


def _follows_on(walker: Walker, dims: list[Dim]) -> bool:
    """Whether the dims have a symbol that was made up for what an earlier contradiction left behind."""
    infos = [walker.symbols.get(symbol) for symbol in symbols_of(dims)]
    since = walker.failures[0].symbols_before
    return any(info is None or (info.kind == "unknown" and info.serial >= since) for info in infos)


def _without_repeats(request: Request, pending: list[Failure], failure: Failure, causes: list[Fact]) -> list[Failure]:
    """Leave out the failures that have the same problem for the same reasons."""
    alike = {other.source for other in pending if other.problem == failure.problem}
    if not causes or not alike:
        return pending
    repeats = _failing(request, alike, causes) - _failing(request, alike, [])
    return [other for other in pending if other.source not in repeats]


def _failing(request: Request, sources: set[Hashable], facts: list[Fact]) -> set[Hashable]:
    """Return which of these ops fail when nothing but these facts and their own is known."""
    trial = request.walk(Admitted(map(key_of, facts), lambda key: key[0] in sources))
    return _sources(trial.failures) & sources


def _causes(
    request: Request, walker: Walker, unsimplified: Unsimplified, failure: Failure, attempts: int
) -> list[Fact]:
    def is_own(key: FactKey) -> bool:
        source, number = key
        return source == failure.source and failure.number in (None, number)

    def still_fails(trial: Walker) -> bool:
        return any(other.source == failure.source and other.number == failure.number for other in trial.failures)

    if still_fails(unsimplified.walker):
        return []
    order: dict[Hashable, int] = {source: position for position, source in enumerate(walker.facts_after)}
    place = order.get(failure.source, len(order))
    earlier = [fact for fact in walker.facts.log if order.get(fact.source, -1) <= place and not is_own(key_of(fact))]
    if not attempts:
        return earlier[-_LATEST_FACTS:]
    if (suspects := unsimplified.clashing(is_own, earlier)) is not None:
        trial = request.walk(Admitted(suspects, is_own))
        if still_fails(trial):
            return facts_among(trial, suspects)
    return needed_facts(request, earlier, still_fails, attempts, is_own)
