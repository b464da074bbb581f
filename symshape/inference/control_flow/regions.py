"""Inferring a region in a scope of its own, and carrying out of it what holds outside."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from xdsl.ir import SSAValue

from symshape.constraints import ClashError, Fact
from symshape.dims import Dim, Expr, Symbol, all_of, eq, implies, negate
from symshape.dims.conditions import truth
from symshape.errors import LimitError
from symshape.inference.walk.state import Failure, Scope
from symshape.ir import Context, Tensor, Type
from symshape.limits import MAX_REGION_VISITS

if TYPE_CHECKING:
    from symshape.inference.walk.walker import Walker

_ENTERING = "entering a region"


@dataclass
class Visit:
    """One inference of a region."""

    scope: Scope
    results: Sequence[Type]
    facts: list[Fact]
    failures: list[Failure]
    first_symbol: int
    """The serial number from which symbols belong to the region."""

    def is_outer(self, dim: Dim, but_for: Symbol | None = None) -> bool:
        """Whether the dim means something outside the region."""
        table, symbols = self.scope.facts.symbols, dim.symbols if isinstance(dim, Expr) else ()
        return all(symbol is but_for or table[symbol].serial < self.first_symbol for symbol in symbols)


def visit(walker: Walker, given: Dim, run: Callable[[], Sequence[Type]], first_symbol: int | None = None) -> Visit:
    """Infer a region that is entered only where `given` holds. Its contradictions are returned, not recorded."""
    types = _Overlay(walker.frame.types)
    walker.regions_entered += types.depth  # visits multiply with depth, so a hopeless nest is refused early
    if walker.regions_entered > MAX_REGION_VISITS:
        raise LimitError(f"the program's regions may be inferred {MAX_REGION_VISITS:,} times at most")
    first_symbol = len(walker.symbols) if first_symbol is None else first_symbol
    scope, failed_before = walker.scope.fork(), len(walker.failures)
    try:
        scope.add(Fact(given, "bound", _ENTERING))
    except ClashError:
        scope = walker.scope.fork()  # it is never entered, so nothing that is said of it can be wrong
    known = len(scope.facts.log)
    inner = replace(walker.frame, types=types)
    with walker.inside(scope, inner):
        results = run()
    walker.frame.types.update({value: scope.simplified[found] for value, found in inner.types.items()})
    failures = walker.failures[failed_before:]
    del walker.failures[failed_before:]
    return Visit(scope, results, scope.facts.log[known:], failures, first_symbol)


class Checkpoint:
    """What a walk has noted so far, to return to when a visit turns out to rest on a wrong guess."""

    def __init__(self, walker: Walker) -> None:
        self._symbols, self._mark = walker.symbols, walker.symbols.mark()
        self.symbol_count = len(walker.symbols)
        lists: list[list[Any]] = [walker.gaps, walker.inner_bounds, walker.failures_if_reached]
        self._lengths = [(entries, len(entries)) for entries in lists]

    def restore(self) -> None:
        self._symbols.roll_back(self._mark)
        for entries, length in self._lengths:
            del entries[length:]


class _Overlay(dict[SSAValue, Type]):
    """The types of a region's own values, in front of those outside it."""

    def __init__(self, outer: Mapping[SSAValue, Type]) -> None:
        self._outer = outer
        self.depth: int = outer.depth + 1 if isinstance(outer, _Overlay) else 1

    def __missing__(self, value: SSAValue) -> Type:
        return self._outer[value]


def carry_out(walker: Walker, inner: Visit, entered: Dim | None, facts: Sequence[Fact] | None = None) -> None:
    """State outside a region what follows from the facts in it. `entered` is None where that depends on data."""
    for fact in inner.facts if facts is None else facts:
        if not inner.is_outer(fact.condition):
            if fact.kind != "required":
                walker.inner_bounds.append(fact)
        elif entered is not None or fact.kind == "assumed":
            condition = fact.condition if entered is None else implies(entered, fact.condition)
            try:
                walker.state(fact._replace(condition=condition))
            except ClashError:
                problem = (
                    f"it needs {condition}" if isinstance(condition, Expr) else "it fails in one of the iterations"
                )
                walker.failures.append(Failure(fact.source, problem))


def rule_out(walker: Walker, cx: Context, inner: Visit, entered: Dim | None) -> None:
    """Handle a region that can never run: the program fails wherever it is entered."""
    if entered is None:
        walker.failures_if_reached += inner.failures
    elif walker.scope.facts.holds(entered):
        walker.failures += inner.failures
    else:
        cx.require(negate(entered), f"its region always fails ({inner.failures[0].problem})")


def next_condition(inner: Visit) -> Dim | None:
    """Return the condition that a loop's body yields, if it is known."""
    test = inner.results[0]
    goes_on = test.contents[0] if isinstance(test, Tensor) and test.contents else None
    return goes_on if isinstance(goes_on, int | Expr) else None


def required_in(inner: Visit) -> Dim:
    return all_of(
        *(fact.condition for fact in inner.facts if fact.kind == "required" and inner.is_outer(fact.condition))
    )


def scalar(cx: Context, value: Type, what: str) -> Dim | None:
    """Return the one element of a condition or a count, if it is known."""
    if not isinstance(value, Tensor):
        cx.fail(f"{what} must be a tensor")
    if value.dims is not None:
        cx.require(eq(value.count, 1), f"{what} must have one element")
    element = value.contents[0] if value.contents else None
    return element if isinstance(element, int | Expr) else None


def condition_in(cx: Context, value: Type) -> Dim | None:
    element = scalar(cx, value, "the condition")
    return None if element is None else cx.simplify(truth(element))
