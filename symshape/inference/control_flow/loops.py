"""Inferring a loop by induction.

Each carried dim gets a formula in the iteration's number, which is right for iteration 0. The body is inferred under
these guesses until each is shown to hold for the next iteration too. A guess that fails gives way to a weaker one:
unchanged, then growing by a fixed step, then doing so up to a limit, then settled after the first iteration, then a
new symbol.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from xdsl.ir import Operation

from symshape.constraints import Fact, SymbolInfo
from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, all_of, eq, ge, implies, lt, maximum, minimum, select, substitute
from symshape.dims.conditions import conjuncts
from symshape.dims.nodes import AtMost, Comparison, Equal, Maximum, Minimum, NotEqual, is_total
from symshape.errors import InputError
from symshape.inference.control_flow.joins import join, loses_rank
from symshape.inference.control_flow.regions import (
    Checkpoint,
    Visit,
    carry_out,
    condition_in,
    next_condition,
    rule_out,
    scalar,
    visit,
)
from symshape.inference.control_flow.unrolling import Body, short_limit, unroll
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.data_dependence import is_fully_known
from symshape.inference.walk.state import Gap
from symshape.inference.walk.walker import Walker
from symshape.ir import SequenceType, Tensor, Type, UnresolvedError
from symshape.ir.dtypes import INTEGERS

_MAX_ROUNDS = 32


def infer_sym_loop(walker: Walker, op: Operation, cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    limit, condition, *initial = operands

    def body(index: Dim, carried: Sequence[Type]) -> Sequence[Type]:
        return walker.run_block(op.regions[0].block, [Tensor("int64", (), [index]), *carried])

    return infer_loop(walker, op, cx, scalar(cx, limit, "the limit"), condition_in(cx, condition), initial, body)


def infer_loop(
    walker: Walker,
    op: Operation,
    cx: RuleContext,
    limit: Dim | None,
    condition: Dim | None,
    initial: Sequence[Type],
    body: Body,
) -> list[Type]:
    """Return the last carried types, then the stacks. A limit or a first condition that is not known is None."""
    first_symbol = len(walker.symbols)
    index = walker.symbols.fresh("iteration", SymbolInfo("data", op))
    given = all_of(1 if condition is None else condition, 1 if limit is None or limit == MAX_SIZE else lt(index, limit))
    new_induction = partial(_Induction, walker, op, index, first_symbol, initial, limit is not None)
    induction, start = new_induction(), Checkpoint(walker)
    inner = induction.settle(given, body)
    # Knowing that `i < n` in the body may settle a dim that was given up, and so may following each iteration.
    running = _previous_test(cx, inner, index, condition) if induction.has_widened else 1
    few_trips = short_limit(walker, limit, condition) if induction.is_rough(inner, initial) else None
    unrolled = None
    if running != 1 or few_trips is not None:
        start.restore()
        unrolled = None if few_trips is None else unroll(walker, few_trips, initial, body)
        induction = new_induction()
        inner = induction.settle(all_of(given, running), body)
    entered = None if limit is None or condition is None else cx.simplify(all_of(condition, ge(limit, 1)))
    if inner.failures and induction.rounds == 1:
        rule_out(walker, cx, inner, entered)
        trips: Dim = 0
    elif unrolled is not None:
        trips = unrolled.trips
        of_inner_symbols = [fact for fact in inner.facts if not inner.is_outer(fact.condition)]
        carry_out(walker, inner, 1, unrolled.facts + of_inner_symbols)
        walker.failures += unrolled.failures
    else:
        walker.failures_if_reached += inner.failures
        trips = _trip_count(cx, inner, index, limit, condition)
        carry_out(walker, inner, ge(trips, 1) if entered is not None else None, _at_both_ends(inner, index, trips))

    def at_the_end(dim: Dim, _same: Dim) -> Dim | None:
        return cx.simplify(substitute(dim, {index: trips})) if inner.is_outer(dim, but_for=index) else None

    exact = [None] * len(initial) if unrolled is None else unrolled.carried
    final = [
        join(guess, guess, at_the_end, cx.derived_from) if known is None else known
        for guess, known in zip(induction.guesses, exact, strict=True)
    ]
    return final + [_stack(cx, inner, index, trips, item) for item in inner.results[1 + len(initial) :]]


def _stack(cx: RuleContext, inner: Visit, index: Symbol, trips: Dim, item: Type) -> Tensor:
    """Stacked items must agree, so the first iteration's size is everyone's."""
    if not isinstance(item, Tensor):
        cx.fail(f"it cannot stack a {item}")

    def common(size: Dim) -> Dim:
        if inner.is_outer(size):
            return size
        if not inner.is_outer(size, but_for=index):
            return cx.derived_from(size)
        first, last = (substitute(size, {index: number}) for number in (0, trips - 1))
        cx.agree(implies(ge(trips, 2), eq(first, last)), "the stacked sizes {} and {} must be equal", first, last)
        return cx.simplify(first)

    return Tensor(item.dtype, None if item.dims is None else (trips, *map(common, item.dims)))


def _symbols(dim: Dim) -> frozenset[Symbol]:
    return dim.symbols if isinstance(dim, Expr) else frozenset()


def _previous_test(cx: RuleContext, inner: Visit, index: Symbol, first: Dim | None) -> Dim:
    """Return what holds in an iteration because the one before it went on."""
    goes_on = next_condition(inner)
    if goes_on is None or index not in _symbols(goes_on) or not inner.is_outer(goes_on, but_for=index):
        return 1
    passed = substitute(goes_on, {index: index - 1})
    is_the_first_test = first is not None and cx.prove(implies(first, substitute(passed, {index: 0})))
    return passed if is_the_first_test else implies(ge(index, 1), passed)


@dataclass
class _Induction:
    walker: Walker
    op: Operation
    index: Symbol
    first_symbol: int
    guesses: Sequence[Type]
    has_known_limit: bool
    rounds: int = 0
    has_widened: bool = False

    def settle(self, given: Dim, body: Body) -> Visit:
        walker = self.walker
        while self.rounds < _MAX_ROUNDS:
            self.rounds += 1
            start = Checkpoint(walker)
            inner = visit(walker, given, partial(body, self.index, self.guesses), self.first_symbol)
            if len(inner.results) <= len(self.guesses):
                raise InputError(f"its body must yield a condition and {len(self.guesses)} carried values")
            if inner.failures and self.rounds == 1:
                return inner
            widened: list[tuple[Symbol, str]] = []
            pairs = zip(self.guesses, inner.results[1:], strict=False)
            widen = partial(self._widen, inner, start.symbol_count, widened)
            better = [join(a, b, partial(self._revise, inner), widen) for a, b in pairs]
            if better == list(self.guesses):
                return inner
            start.restore()
            self.has_widened |= bool(widened)
            if any(map(loses_rank, self.guesses, better)):
                walker.gaps.append(Gap(self.op, "a carried value's rank changes, or is lost"))
            why = "a carried size has no closed form"
            names = {old: walker.symbols.fresh("carried", SymbolInfo(kind, self.op, why)) for old, kind in widened}
            self.guesses = [guess.map_dims(partial(substitute, replacements=names)) for guess in better]
        raise UnresolvedError("its carried shapes do not settle")

    def is_rough(self, inner: Visit, initial: Sequence[Type]) -> bool:
        """Whether the iterations, taken one by one, may show more than the guesses and the two ends do."""
        has_varying_demand = any(
            fact.kind == "required" and self.index in _symbols(fact.condition) for fact in inner.facts
        )
        return self.has_widened or has_varying_demand or any(map(_has_faded, initial, self.guesses))

    def _revise(self, inner: Visit, guess: Dim, result: Dim) -> Dim | None:
        """Return `guess` if the body keeps it true, and otherwise the next formula to try."""
        index = self.index
        if not inner.is_outer(guess, but_for=index):
            return None
        if inner.scope.facts.holds(eq(result, substitute(guess, {index: index + 1}))):
            return guess
        if not inner.is_outer(result, but_for=index) or self.rounds > _MAX_ROUNDS // 4:
            return None
        start = substitute(guess, {index: 0})
        if index not in _symbols(guess) | _symbols(result):
            growth = inner.scope.facts.simplify(result - guess) * index
            return (
                None if result == guess else guess + (growth if is_total(growth) else select(eq(index, 0), 0, growth))
            )
        # Where the guess of growth has got into the result, only the first iteration's result is to be trusted.
        settled = select(eq(index, 0), start, substitute(result, {index: 0 if index in _symbols(guess) else index - 1}))
        if settled == guess:
            return None
        clamped = _clamped_growth(start, self.walker.scope.facts.simplify(substitute(result, {index: 0})), index)
        if index not in _symbols(clamped):
            return settled
        if not self.walker.scope.facts.holds(eq(substitute(clamped, {index: 0}), start)):
            clamped = select(eq(index, 0), start, clamped)
        return settled if clamped == guess else clamped

    def _widen(self, inner: Visit, first_inner: int, widened: list[tuple[Symbol, str]], guess: Dim, result: Dim) -> Dim:
        """Return a stand-in for the symbol that is made once this round's own symbols are forgotten."""
        symbols = self.walker.symbols
        if isinstance(guess, Symbol) and self.first_symbol < symbols[guess].serial < first_inner:
            return guess
        kinds = {symbols[symbol].kind for symbol in _symbols(result) - {self.index}}
        is_data = "unknown" not in kinds and (
            "data" in kinds or not self.has_known_limit or next_condition(inner) is None
        )
        widened.append((Symbol(f"#{len(widened)}"), "data" if is_data else "unknown"))
        return widened[-1][0]


def _has_faded(first: Type, guess: Type) -> bool:
    """Whether a carried type has lost its rank, the sizes that it held, or its list of items."""
    if isinstance(first, Tensor) and first.dtype in INTEGERS and is_fully_known(first) and not is_fully_known(guess):
        return True
    return loses_rank(first, guess) or (isinstance(guess, SequenceType) and guess.items is None)


def _clamped_growth(start: Dim, second: Dim, index: Symbol) -> Dim:
    """Guess that a size which goes from `n` to `max(n - 1, 0)` goes on as `max(n - index, 0)`."""
    if not isinstance(second, Minimum | Maximum):
        return start
    arms = (start + step * index if isinstance(step := arm - start, int) else arm for arm in second.operands)
    return (minimum if isinstance(second, Minimum) else maximum)(*arms)


def _trip_count(cx: RuleContext, inner: Visit, index: Symbol, limit: Dim | None, first: Dim | None) -> Dim:
    most = None if limit is None or limit == MAX_SIZE else cx.simplify(maximum(limit, 0))
    goes_on = next_condition(inner)
    stops: list[Dim | None] = [None]
    if goes_on is not None and inner.is_outer(goes_on, but_for=index):
        stops = [_trips_allowed_by(cx, part, index) for part in conjuncts(goes_on)]
    caps = [cap for cap in (most, *stops) if cap is not None]
    if limit is None or first is None or None in stops or not caps:
        return cx.fresh("trips", at_least=0 if first != 1 or most is None else minimum(most, 1), at_most=most)
    trips = cx.choose(first, minimum(*caps), 0)
    # A loop that tests the same counter before and after its body needs no case for the first test.
    unclamped = (cap.operands[0] if type(cap) is Maximum and cap.operands[1:] == (1,) else cap for cap in caps)
    plain = maximum(minimum(*unclamped), 0)
    return cx.simplify(plain) if cx.prove(eq(trips, plain)) else trips


def _trips_allowed_by(cx: RuleContext, goes_on: Dim, index: Symbol) -> Dim | None:
    """Return the number of the first iteration after which `goes_on` is false, plus 1."""
    if index not in _symbols(goes_on):
        return select(goes_on, MAX_SIZE, 1)
    if not isinstance(goes_on, Comparison):
        return None
    margin = (goes_on.core - goes_on.limit) * (-1 if isinstance(goes_on, AtMost) else 1)
    at_first = substitute(margin, {index: 0})
    step = at_first - substitute(margin, {index: 1})
    if margin != at_first - step * index:
        return None
    if isinstance(goes_on, Equal):
        return select(eq(at_first, 0), 2, 1) if isinstance(step, int) else None
    if isinstance(goes_on, NotEqual):
        return at_first * step + 1 if step in (1, -1) and cx.prove(ge(at_first * step, 0)) else None
    return maximum(at_first // step + 2, 1) if cx.prove(ge(step, 1)) else None


def _at_both_ends(inner: Visit, index: Symbol, trips: Dim) -> list[Fact]:
    """What every iteration demands, the first and the last one do."""
    facts = []
    for fact in inner.facts:
        ends = (0, trips - 1) if index in _symbols(fact.condition) and fact.kind == "required" else (index,)
        facts += [fact._replace(condition=substitute(fact.condition, {index: end})) for end in ends]
    return facts
