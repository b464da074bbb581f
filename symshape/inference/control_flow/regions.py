"""Inferring a region in a scope of its own, and carrying out of it what holds outside."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from xdsl.ir import Operation, SSAValue

from symshape.constraints import ClashError, Fact, Facts
from symshape.dims import Dim, Expr, Symbol, all_of, eq, implies, negate, symbols_of
from symshape.dims.conditions import truth
from symshape.errors import LimitError
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.records import Failure, Note
from symshape.inference.walk.state import Scope, WalkState
from symshape.ir import Context, Tensor, Type
from symshape.limits import MAX_REGION_VISITS

_ENTERING = "entering a region"


@dataclass
class Visit:
    """One inference of a region."""

    scope: Scope
    results: Sequence[Type]
    facts: Sequence[Fact]
    """Those that its ops brought."""
    failures: list[Failure]
    first_symbol: int
    """The serial number from which symbols belong to the region."""
    also_outer: frozenset[Symbol] = frozenset()

    def is_outer(self, dim: Dim, but_for: Symbol | None = None) -> bool:
        """Whether the dim means something outside the region."""
        table = self.scope.facts.symbols
        inner = (symbol for symbol in symbols_of([dim]) if symbol is not but_for and symbol not in self.also_outer)
        return all(table[symbol].serial < self.first_symbol for symbol in inner)

    @contextmanager
    def reentered(self) -> Iterator[Facts]:
        """Put the region's facts back into the store for a while."""
        store = self.scope.facts
        with store.scoped():
            for fact in self.scope.own_facts:
                store.try_add(fact)
            yield store

    def holds(self, claim: Dim) -> bool:
        if isinstance(claim, int):
            return bool(claim)
        with self.reentered() as facts:
            return facts.holds(claim)


def visit(state: WalkState, given: Dim, run: Callable[[], Sequence[Type]], first_symbol: int | None = None) -> Visit:
    """Infer a region that is entered only where `given` holds. Its contradictions are returned, not recorded."""
    types = _Overlay(state.frame.types)
    state.regions_entered += types.depth  # visits multiply with depth, so a hopeless nest is refused early
    if state.regions_entered > MAX_REGION_VISITS:
        raise LimitError(f"the program's regions may be inferred {MAX_REGION_VISITS:,} times at most")
    if first_symbol is None:
        first_symbol = len(state.symbols)
    failures_before = len(state.failures)
    store = state.facts
    scope = Scope(store, state.scope.memo.inner(), state.scope)
    with store.scoped():
        outside = len(store.log)
        # On a clash it is never entered, and nothing said of it is wrong.
        store.try_add(Fact(given, "bound", _ENTERING))
        entered = len(store.log)
        with state.inside(scope, replace(state.frame, types=types)):
            results = run()
        state.frame.types.update({value: scope.simplified[found] for value, found in types.items()})
        scope.own_facts = store.log[outside:]
    failures = state.failures[failures_before:]
    del state.failures[failures_before:]
    facts = scope.own_facts[entered - outside :]
    if failures:
        state.suspects |= state.assuming.keys() & {fact.source for fact in facts if fact.kind == "assumed"}
    return Visit(scope, results, facts, failures, first_symbol)


class Checkpoint:
    """What a walk has noted so far, to return to when a visit turns out to rest on a wrong guess."""

    def __init__(self, state: WalkState) -> None:
        self._state = state
        self._symbols = state.symbols.mark()
        self._inner_bounds = len(state.inner_bounds)
        self._failures_if_reached = len(state.failures_if_reached)
        self.symbol_count = len(state.symbols)

    def restore(self) -> None:
        self._state.symbols.roll_back(self._symbols)
        del self._state.inner_bounds[self._inner_bounds :]
        del self._state.failures_if_reached[self._failures_if_reached :]


class _Overlay(dict[SSAValue, Type]):
    """The types of a region's own values, in front of those outside it."""

    def __init__(self, outer: Mapping[SSAValue, Type]) -> None:
        self._outer = outer
        self.depth: int = outer.depth + 1 if isinstance(outer, _Overlay) else 1

    def __missing__(self, value: SSAValue) -> Type:
        return self._outer[value]


def carry_out(
    state: WalkState, cx: RuleContext, inner: Visit, entered: Dim | None, facts: Sequence[Fact] | None = None
) -> None:
    """State outside a region what follows from the facts in it. `entered` is None where the engine lost that."""
    for fact in inner.facts if facts is None else facts:
        if not inner.is_outer(fact.condition):
            if fact.kind == "required":
                leave_unchecked(cx, fact.source, "its demand is on a size that exists only inside a region")
            else:
                state.inner_bounds.append(fact)
        elif fact.kind == "assumed" and (entered is None or not state.symbols.are_inputs(entered)):
            _state(state, cx, fact)  # an assumption has to be checked before the data is seen
        elif entered is not None:
            _state(state, cx, fact._replace(condition=implies(entered, fact.condition)))
        elif fact.kind == "required":
            leave_unchecked(cx, fact.source, "it is not known when its region runs")


def _state(state: WalkState, cx: RuleContext, fact: Fact) -> None:
    if fact.kind == "required" and state.symbols.is_lost(fact.condition):
        leave_unchecked(cx, fact.source, "it is not known when its region runs")
    try:
        if fact.source is not cx.op:
            state.state(fact)
        elif not cx.state(fact.condition, fact.kind, fact.reason):
            raise ClashError
    except ClashError:
        is_formula = isinstance(fact.condition, Expr)
        problem = f"it needs {fact.condition}" if is_formula else "it fails in one of the iterations"
        state.fail(Failure(fact.source, problem))


def leave_unchecked(cx: RuleContext, source: object, why: str) -> None:
    """Note that the demand of an op in a region did not get out of it."""
    cx.notes.append(Note("unchecked", why, about=source if isinstance(source, Operation) else None))


def rule_out(state: WalkState, cx: RuleContext, inner: Visit, entered: Dim | None) -> None:
    """Handle a region that can never run: the program fails wherever it is entered."""
    inner.scope.always_fails = True
    if entered is not None and state.facts.holds(entered):
        state.failures += inner.failures
        return
    if entered is None or not state.symbols.are_inputs(entered):
        state.failures_if_reached += inner.failures
    if entered is None:
        leave_unchecked(cx, inner.failures[0].source, "it always fails, and it is not known when its region runs")
    else:
        cx.require(negate(entered), f"its region always fails ({inner.failures[0].problem})")


def next_condition(inner: Visit) -> Dim | None:
    """Return the condition that a loop's body yields, if it is known."""
    return _only_element(inner.results[0])


def required_in(inner: Visit) -> Dim:
    demands = [fact.condition for fact in inner.facts if fact.kind == "required"]
    return all_of(*filter(inner.is_outer, demands))


def scalar(cx: Context, value: Type, what: str) -> Dim | None:
    """Return the one element of a condition or a count, if it is known."""
    if not isinstance(value, Tensor):
        cx.fail(f"{what} must be a tensor")
    if value.dims is not None:
        cx.require(eq(value.count, 1), f"{what} must have one element")
    return _only_element(value)


def _only_element(value: Type) -> Dim | None:
    element = value.contents[0] if isinstance(value, Tensor) and value.contents else None
    return element if isinstance(element, int | Expr) else None


def condition_in(cx: Context, value: Type) -> Dim | None:
    element = scalar(cx, value, "the condition")
    return None if element is None else cx.simplify(truth(element))
