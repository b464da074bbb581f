"""Finding the types of a loop's carried values, by induction.

Each carried dim gets a formula in the iteration's number, which is right for iteration 0. The body is inferred under
these guesses until each is shown to hold for the next iteration too. A guess that fails gives way to a weaker one:

1. it never changes;
2. it grows by a fixed step;
3. it does so up to a limit;
4. it has settled after the first iteration;
5. it is a new symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from xdsl.ir import SSAValue

from symshape.constraints import SymbolInfo
from symshape.dims import Dim, Symbol, eq, ge, implies, maximum, minimum, select, substitute, symbols_of
from symshape.dims.nodes import Maximum, Minimum, is_total
from symshape.errors import InputError
from symshape.inference.control_flow.joins import join, loses_rank
from symshape.inference.control_flow.regions import Checkpoint, Visit, next_condition, visit
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.data_dependence import DATA, is_fully_known, sources_of_dims
from symshape.inference.walk.state import WalkState
from symshape.ir import SequenceType, Tensor, Type, UnresolvedError
from symshape.ir.dtypes import INTEGERS

Body = Callable[[Dim, Sequence[Type]], Sequence[Type]]
"""Infers one iteration from its number and the carried types. Returns the next condition, those, and any to stack."""

_MAX_ROUNDS = 32
_MAX_ROUNDS_WITH_FORMULAS = 8


@dataclass
class Induction:
    state: WalkState
    cx: RuleContext
    index: Symbol
    first_symbol: int
    """The serial number from which symbols belong to the loop."""
    steering: Sequence[SSAValue]
    """The values that decide how often it runs."""
    guesses: Sequence[Type]
    rounds: int = 0
    has_widened: bool = False
    has_lost_a_rank: bool = False

    def settle(self, given: Dim, body: Body) -> Visit:
        """Weaken the guesses until the body keeps them, and return the visit in which it did."""
        while self.rounds < _MAX_ROUNDS:
            self.rounds += 1
            start = Checkpoint(self.state)
            inner = visit(self.state, given, partial(body, self.index, self.guesses), self.first_symbol)
            if len(inner.results) <= len(self.guesses):
                raise InputError(f"its body must yield a condition and {len(self.guesses)} carried values")
            if inner.failures and self.rounds == 1:
                return inner
            placeholders: dict[Symbol, str] = {}
            revise = partial(self._revise, inner)
            widen = partial(self._widen, start.symbol_count, placeholders)
            better = [join(a, b, revise, widen) for a, b in zip(self.guesses, inner.results[1:], strict=False)]
            if better == list(self.guesses):
                return inner
            start.restore()
            self._adopt(better, placeholders)
        raise UnresolvedError("its carried shapes do not settle")

    def _adopt(self, better: Sequence[Type], placeholders: dict[Symbol, str]) -> None:
        self.has_widened |= bool(placeholders)
        self.has_lost_a_rank |= any(map(loses_rank, self.guesses, better))
        symbols = {
            placeholder: self.state.symbols.fresh(
                "carried", SymbolInfo(kind, self.cx.op, "a carried size has no closed form")
            )
            for placeholder, kind in placeholders.items()
        }
        self.guesses = [guess.map_dims(partial(substitute, replacements=symbols)) for guess in better]

    def may_gain_from_unrolling(self, inner: Visit, initial: Sequence[Type]) -> bool:
        demands = [fact.condition for fact in inner.facts if fact.kind == "required"]
        return self.has_widened or self.index in symbols_of(demands) or any(map(_has_faded, initial, self.guesses))

    def previous_test(self, inner: Visit, first: Dim | None) -> Dim:
        """Return what holds in an iteration because the one before it went on."""
        index = self.index
        goes_on = next_condition(inner)
        if goes_on is None or not self._varies(goes_on) or not inner.is_outer(goes_on, but_for=index):
            return 1
        passed = substitute(goes_on, {index: index - 1})
        if first is not None and self.cx.prove(implies(first, self._at_first(passed))):
            return passed
        return implies(ge(index, 1), passed)

    def _revise(self, inner: Visit, guess: Dim, result: Dim) -> Dim | None:
        """Return `guess` if the body keeps it true, and otherwise the next formula to try."""
        index = self.index
        if not inner.is_outer(guess, but_for=index):
            return None
        if inner.holds(eq(result, substitute(guess, {index: index + 1}))):
            return guess
        if not inner.is_outer(result, but_for=index) or self.rounds > _MAX_ROUNDS_WITH_FORMULAS:
            return None
        if not self._varies(guess) and not self._varies(result):
            return None if result == guess else self._growing(inner, guess, result)
        settled = self._settled(guess, result)
        if settled == guess:
            return None
        clamped = self._clamped(guess, result)
        return settled if clamped is None or clamped == guess else clamped

    def _growing(self, inner: Visit, guess: Dim, result: Dim) -> Dim:
        with inner.reentered() as facts:
            growth = facts.simplify(result - guess) * self.index
        return guess + (growth if is_total(growth) else self._after_first(0, growth))

    def _settled(self, guess: Dim, result: Dim) -> Dim:
        """Where the guess of growth has got into the result, only the first iteration's result is to be trusted."""
        previous = 0 if self._varies(guess) else self.index - 1
        return self._after_first(self._at_first(guess), substitute(result, {self.index: previous}))

    def _clamped(self, guess: Dim, result: Dim) -> Dim | None:
        """Guess that a size which goes from `n` to `max(n - 1, 0)` goes on as `max(n - index, 0)`."""
        facts = self.state.facts
        start = self._at_first(guess)
        second = facts.simplify(self._at_first(result))
        if not isinstance(second, Minimum | Maximum):
            return None
        arms = [start + step * self.index if isinstance(step := arm - start, int) else arm for arm in second.operands]
        clamped = minimum(*arms) if isinstance(second, Minimum) else maximum(*arms)
        if not self._varies(clamped):
            return None
        return clamped if facts.holds(eq(self._at_first(clamped), start)) else self._after_first(start, clamped)

    def _widen(self, first_inner: int, placeholders: dict[Symbol, str], guess: Dim, result: Dim) -> Dim:
        """Return a placeholder for the symbol that is made once this round's own symbols are forgotten."""
        symbols = self.state.symbols
        if isinstance(guess, Symbol) and self.first_symbol < symbols[guess].serial < first_inner:
            return guess
        sources = sources_of_dims([result], symbols) | self.cx.sources(self.steering)
        is_data = DATA in sources and not symbols.is_lost(result)
        placeholder = Symbol(f"?{len(placeholders)}")
        placeholders[placeholder] = "data" if is_data else "unknown"
        return placeholder

    def _varies(self, dim: Dim) -> bool:
        return self.index in symbols_of([dim])

    def _at_first(self, dim: Dim) -> Dim:
        return substitute(dim, {self.index: 0})

    def _after_first(self, first: Dim, later: Dim) -> Dim:
        return select(eq(self.index, 0), first, later)


def _has_faded(first: Type, guess: Type) -> bool:
    """Whether a carried type has lost its rank, the sizes that it held, or its list of items."""
    if isinstance(first, Tensor) and first.dtype in INTEGERS and is_fully_known(first) and not is_fully_known(guess):
        return True
    return loses_rank(first, guess) or (isinstance(guess, SequenceType) and guess.items is None)
