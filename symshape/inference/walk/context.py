"""The `cx` that a rule gets: it states the rule's demands in the current scope, and notes what the rule relied on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import filterfalse

from xdsl.ir import Operation, Region, SSAValue

from symshape.constraints import ClashError, SymbolInfo
from symshape.dims import Dim, Expr, Symbol, all_of, as_dim, eq, ge, le, maximum, show
from symshape.dims.conditions import conjuncts
from symshape.dims.nodes import TooComplexError
from symshape.inference.walk.data_dependence import (
    DATA,
    SIZES,
    Sources,
    sources_of,
    sources_of_dims,
    sources_of_new_size,
)
from symshape.inference.walk.elements import Elements
from symshape.inference.walk.records import Failure, Note, Outcome, RuleFact, Trips
from symshape.inference.walk.state import WalkState
from symshape.ir import Context, InvalidOpError, SymOp, Tensor, Type, UnresolvedError
from symshape.ir.contents import Element, Ratio
from symshape.ir.dtypes import INTEGERS

_NOT_TRACKED = "it is computed in a way that is not tracked"


class RuleContext(Context):
    region_inference: Callable[[Region, Sequence[Type], Dim | None, bool], list[Type]] | None = None
    """Set by whoever calls a rule that may have regions."""
    trips: Trips | None = None

    def __init__(self, state: WalkState, op: Operation, operands: Sequence[Type] = ()) -> None:
        self.op = op
        self.operands = operands
        self._state = state
        self._symbols = state.symbols
        self._stated = 0
        self.facts: list[RuleFact] = []
        self.notes: list[Note] = []
        self.asked_prover = False
        self.is_cacheable = True
        self.failed = False
        self.lost_why: str | None = None
        """The first reason for which it left a size or a rank unknown."""

    def outcome(self, results: tuple[Type, ...], *, left_off: bool = False) -> Outcome:
        is_cacheable = self.is_cacheable and not self.failed
        return Outcome(results, tuple(self.facts), tuple(self.notes), is_cacheable, left_off, self.trips)

    # Stating facts.

    def state(self, condition: Dim, kind: str, reason: str | None = None) -> bool:
        """State a fact, and return whether it agrees with the others."""
        condition = as_dim(condition)
        self._stated += 1
        if self._symbols.unknown_symbols and self._symbols.is_lost(condition):
            if kind == "required" and not self.prove(condition):
                self.unchecked("it demands something of a size that is not known")
            condition = all_of(*filterfalse(self._symbols.is_too_vague, conjuncts(condition)))
        if condition == 1:
            return True
        fact = RuleFact(condition, kind, self._stated, reason)
        try:
            self._state.state(fact.of(self.op))
        except ClashError:
            return False
        self.facts.append(fact)
        return True

    def report(self, problem: str) -> None:
        """Record a contradiction. An op's first is enough: the rest tend to follow from it."""
        if not self.failed:
            self._state.fail(Failure(self.op, problem, tuple(self.operands)))
        self.failed = True

    def require(self, condition: Dim, what: str = "") -> None:
        if self.state(condition, "required"):
            return
        if isinstance(condition, Expr):
            raise InvalidOpError(f"{what}, which needs {show(condition)}" if what else f"needs {show(condition)}")
        hint = " (in a rule, == compares forms: use cx.equal)" if condition is False else ""
        raise InvalidOpError(what or f"a demand on its sizes cannot be met{hint}")

    def agree(self, condition: Dim, problem: str, *sizes: Dim) -> bool:
        if not (agreed := self.state(condition, "required")):
            self.report(problem.format(*map(show, sizes)))
        return agreed

    def assume(self, condition: Dim, reason: str) -> None:
        if not self.state(condition, "assumed", reason):
            raise InvalidOpError(f"the assumption {show(condition)} ({reason}) cannot hold")

    def may_assume(self, condition: Dim, reason: str, *, narrow: bool = False) -> bool:
        if isinstance(condition, int):
            return bool(condition)
        self.asked_prover = True
        if self._state.options.refuses(self.op, narrow):
            self._stated += 1
            return self.prove(condition)
        narrow = narrow and not self.prove(condition)
        if not self.state(condition, "assumed", reason):
            return False
        self._state.assuming[self.op] = narrow or self._state.assuming.get(self.op, False)
        self.is_cacheable &= not narrow
        return True

    def bound(self, condition: Dim) -> None:
        if not self.state(condition, "bound"):
            raise InvalidOpError(f"no size meets {show(condition)}")

    def unchecked(self, why: str, *, unless_data: Tensor | None = None) -> None:
        positions = () if unless_data is None else tuple(self._positions_of(unless_data))
        self.notes.append(Note("unchecked", why, positions))

    def warn(self, text: str, *, is_refusal: bool = False) -> None:
        self.notes.append(Note("refusal" if is_refusal else "warning", text))

    def infer_region(self, region: Region, *arguments: Type, when: Dim | None = 1, repeats: bool = False) -> list[Type]:
        if self.region_inference is None:
            return super().infer_region(region)
        return self.region_inference(region, arguments, when, repeats)

    # Asking the prover.

    def prove(self, condition: Dim) -> bool:
        if isinstance(condition, int):
            return bool(condition)
        self.asked_prover = True
        return self._state.facts.holds(as_dim(condition))

    def simplify(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            return dim
        self.asked_prover = True
        return self._state.facts.simplify(as_dim(dim))

    def depends_on_data(self, dim: Dim) -> bool:
        self.asked_prover = True
        return not self._symbols.are_inputs(dim)

    # Making symbols.

    def fresh(self, name: str | None = None, *, at_least: Dim = 0, at_most: Dim | None = None) -> Dim:
        if at_most is not None and self.prove(le(at_most, at_least)):
            return at_least
        if self._is_decided_by_sizes():
            return self.within(self.unknown(_NOT_TRACKED), at_least, at_most)
        return self.within(self.data_symbol(name), at_least, at_most)

    def _is_decided_by_sizes(self) -> bool:
        """A constant's elements count as data, and a user's op may read data that is in no operand."""
        op = self.op
        if op.regions or (isinstance(op, SymOp) and op.declaration.traits.random):
            return False
        sources = sources_of_new_size(op, self._state)
        if sources or not (isinstance(op, SymOp) and op.declaration.is_built_in):
            return sources == {SIZES}
        makers = [operand.owner for operand in op.operands]
        return not all(isinstance(maker, SymOp) and maker.declaration.traits.literal for maker in makers)

    def data_symbol(self, name: str | None = None) -> Symbol:
        return self._new_symbol(name or f"{self.op.name.rpartition('.')[2]}_size", SymbolInfo("data", self.op))

    def within(self, size: Dim, at_least: Dim, at_most: Dim | None) -> Dim:
        self.bound(all_of(ge(size, at_least), 1 if at_most is None else le(size, at_most)))
        return size

    def unknown(self, why: str) -> Dim:
        self.lost_why = self.lost_why or why
        return self._new_symbol("unknown", SymbolInfo("unknown", self.op, why))

    def give_up(self, dtype: str | None, why: str) -> Tensor:
        self.lost_why = self.lost_why or why
        self.is_cacheable = False
        if not self.failed:
            self.notes.append(Note("gave up", why))
        return Tensor(dtype)

    def untracked(self, source: Tensor, *, at_most: Dim | None = None) -> Dim:
        if at_most is not None and self.prove(le(at_most, 0)):
            return 0
        return self.within(self.symbol_for(self._values_of(source)), 0, at_most)

    def symbol_for(self, values: Sequence[SSAValue], name: str | None = None) -> Dim:
        """Return a new symbol for a size that these values decide: a data symbol, or else an unknown one."""
        return self.data_symbol(name) if DATA in self.sources(values) else self.unknown(_NOT_TRACKED)

    def derived_from(self, *sizes: Dim, steering: Sequence[SSAValue] = ()) -> Dim:
        """Return a new symbol, for use outside a region, for a size that hangs on these from inside it."""
        is_data = DATA in sources_of_dims(sizes, self._symbols) | self.sources(steering)
        if any(map(self._symbols.is_lost, sizes)) or not is_data:
            return self.unknown("it is lost inside a region")
        return self.data_symbol()

    def sources(self, values: Sequence[SSAValue]) -> Sources:
        return sources_of(values, self._state.frame, self._state)

    def _new_symbol(self, stem: str, info: SymbolInfo) -> Symbol:
        self.is_cacheable = False
        return self._symbols.fresh(stem, info)

    def without_vague_formulas(self, result: Type) -> Type:
        """Put a new unknown symbol for each long formula of others, and forget elements that are such formulas."""
        symbols = self._symbols
        if not isinstance(result, Tensor) or not any(map(symbols.is_too_vague, result.all_dims())):
            return result

        def shortened(dim: Dim) -> Dim:
            if not isinstance(dim, Expr) or not symbols.is_too_vague(dim):
                return dim
            lost = [symbols[symbol] for symbol in dim.symbols & symbols.unknown_symbols]
            return self._new_symbol("unknown", min(lost, key=lambda info: info.serial))

        def is_kept(element: Element) -> bool:
            parts = element if isinstance(element, Ratio) else (element,)
            return not any(isinstance(part, Expr) and symbols.is_too_vague(part) for part in parts)

        contents = result.contents and [element if is_kept(element) else None for element in result.contents]
        return result.replace(contents=contents, pattern=None, cases=None).map_dims(shortened)

    # Reading elements that the types do not hold.

    def integers(self, x: Tensor) -> list[Dim | None]:
        elements = super().integers(x)
        if None not in elements or not (formulas := self._formulas(x)):
            return elements
        return [self.elements.resolved(formula) for formula in formulas]

    def element_keys(self, x: Tensor) -> Sequence[Hashable]:
        return self._formulas(x) or [object() for _ in self.integers(x)]

    def held_size(self, x: Tensor, index: int = 0, *, at_most: Dim | None = None) -> Dim:
        formulas = self._formulas(x) if x.dtype in INTEGERS else ()
        if not formulas:
            return self.untracked(x, at_most=at_most)
        return self.size_in(self._values_of(x)[0], formulas[index], at_most)

    def size_in(self, value: SSAValue, formula: Element, at_most: Dim | None = None, name: str | None = None) -> Dim:
        """Demand that an element of a value is a size, and return it."""
        assert isinstance(formula, int | Expr)
        if (size := self.elements.resolved(formula)) is not None:
            self.require(ge(size, 0), "a size cannot be negative")
        else:
            size = self._clamped(formula, [value], name, is_size=True)
        return self.within(size, 0, at_most)

    def distance(self, start: Tensor, stop: Tensor) -> Dim:
        values = list(dict.fromkeys([*self._values_of(start), *self._values_of(stop)]))
        if start is stop and len(values) == 2:
            ends = [self.elements.formulas(value) for value in values]
        else:
            ends = [x.contents or self._formulas(x) for x in (start, stop)]
        first, last = (end[0] if end else None for end in ends)
        if not isinstance(first, int | Expr) or not isinstance(last, int | Expr):
            return self.symbol_for(values)
        return self.at_least_zero(last - first, values)

    def at_least_zero(self, formula: Dim, values: Sequence[SSAValue], name: str | None = None) -> Dim:
        """Return `max(formula, 0)` for a formula of these values' elements."""
        if (size := self.elements.resolved(formula)) is not None:
            return self.simplify(maximum(size, 0))
        return self._clamped(formula, values, name)

    def _clamped(self, formula: Dim, values: Sequence[SSAValue], name: str | None, *, is_size: bool = False) -> Dim:
        symbols_before = len(self._symbols)
        size = self.elements.clamped(formula, lambda: self.symbol_for(values, name), is_size=is_size)
        # A size that shares another's symbol still answers to the name that it would have had on its own.
        if len(self._symbols) == symbols_before and (alias := self.data_symbol(name)) in self._state.options.mentioned:
            self.bound(eq(alias, size))
        return self.simplify(size)

    @cached_property
    def elements(self) -> Elements:
        self.is_cacheable = False
        return Elements(self._state, _Trial(self._state, self.op).run)

    def _formulas(self, x: Tensor) -> Sequence[Element]:
        """Return formulas for an operand's elements, unless it cannot be told which operand is meant."""
        positions = self._positions_of(x)
        if not positions or any(self.operands[position] is not x for position in positions):
            return ()
        found = {tuple(self.elements.formulas(self.op.operands[position])) for position in positions}
        return found.pop() if len(found) == 1 else ()

    def _positions_of(self, x: Tensor) -> list[int]:
        """Return where the operands of this type stand. One that a rule made up may come from any that it reads."""
        op = self.op
        moved = op.operands_named(op.declaration.traits.moves) if isinstance(op, SymOp) else []
        read = [at for at, value in enumerate(op.operands) if value not in moved] or list(range(len(op.operands)))
        return [at for at in read if self.operands[at] is x] or read

    def _values_of(self, x: Tensor) -> list[SSAValue]:
        return [self.op.operands[position] for position in self._positions_of(x)]


class _Trial(RuleContext):
    """Runs another op's rule for the sake of its result's contents alone."""

    def run(self, op: SymOp, operands: Sequence[Type | None]) -> Sequence[Type]:
        try:
            results = op.declaration(self, *operands, **op.given_attributes)
        except (InvalidOpError, UnresolvedError, TooComplexError):
            return ()
        return results if isinstance(results, list | tuple) else [results]

    def state(self, condition: Dim, kind: str, reason: str | None = None) -> bool:
        return kind != "assumed" or self.prove(condition)

    def _new_symbol(self, stem: str, info: SymbolInfo) -> Symbol:
        raise UnresolvedError("a trial makes no symbols")

    def _positions_of(self, x: Tensor) -> list[int]:
        return []
