"""The `cx` that a rule gets: it states the rule's demands in the current scope, and notes what the rule relied on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING

from xdsl.ir import Operation

from symshape.constraints import ClashError, SymbolInfo
from symshape.dims import Dim, Expr, Symbol, all_of, ge, le, show, symbols_of
from symshape.dims.conditions import conjuncts
from symshape.inference.walk.data_dependence import depends_on_data
from symshape.inference.walk.state import Demand, Failure, Gap
from symshape.ir import Context, InvalidOpError, Tensor, Type
from symshape.ir.contents import Element, Ratio

if TYPE_CHECKING:
    from symshape.inference.walk.walker import Walker


class RuleContext(Context):
    def __init__(self, walker: Walker, op: Operation, operands: Sequence[Type] = ()) -> None:
        self._walker, self._op, self._operands = walker, op, operands
        self._stated = 0
        self.demands: list[Demand] = []
        self.consulted = self.made_data = self.gave_up = self.failed = False

    def state(self, condition: Dim, kind: str, reason: str | None = None) -> bool:
        """State a fact, and return whether it agrees with the others."""
        self._stated += 1
        if self._walker.symbols.unknown_symbols:
            condition = all_of(*filterfalse(self._walker.symbols.is_too_vague, conjuncts(condition)))
        if condition == 1:
            return True
        demand = Demand(condition, kind, self._stated, reason)
        try:
            self._walker.state(demand.of(self._op))
        except ClashError:
            return False
        self.demands.append(demand)
        return True

    def report(self, problem: str) -> None:
        """Record a contradiction. An op's first is enough: the rest tend to follow from it."""
        if not self.failed:
            self._walker.failures.append(Failure(self._op, problem, tuple(self._operands)))
        self.failed = True

    def require(self, condition: Dim, what: str = "") -> None:
        if not self.state(condition, "required"):
            needs = f"needs {show(condition)}" if isinstance(condition, Expr) else ""
            if condition is False and not what:
                what = "a demand on its sizes cannot be met (in a rule, == compares forms: use cx.equal)"
            raise InvalidOpError(", which ".join(filter(None, (what, needs))) or "a demand on its sizes cannot be met")

    def agree(self, condition: Dim, problem: str, *sizes: Dim) -> bool:
        if not (agreed := self.state(condition, "required")):
            self.report(problem.format(*map(show, sizes)))
        return agreed

    def assume(self, condition: Dim, reason: str) -> None:
        if not self.state(condition, "assumed", reason):
            raise InvalidOpError(f"the assumption {show(condition)} ({reason}) cannot hold")

    def may_assume(self, condition: Dim, reason: str, *, narrow: bool = False) -> bool:
        self.consulted |= condition != 1
        return self.state(condition, "assumed", reason)

    def unchecked(self, why: str, *, unless_data: Tensor | None = None) -> None:
        pass

    def warn(self, text: str) -> None:
        pass

    def bound(self, condition: Dim) -> None:
        if not self.state(condition, "bound"):
            raise InvalidOpError(f"no size meets {show(condition)}")

    def prove(self, condition: Dim) -> bool:
        if isinstance(condition, int):
            return bool(condition)
        self.consulted = True
        return self._walker.scope.facts.holds(condition)

    def simplify(self, dim: Dim) -> Dim:
        if isinstance(dim, int):
            return dim
        self.consulted = True
        return self._walker.scope.facts.simplify(dim)

    def fresh(self, name: str | None = None, *, at_least: Dim = 0, at_most: Dim | None = None) -> Dim:
        if at_most is not None and self.prove(le(at_most, at_least)):
            return at_least
        self.made_data = True
        symbol = self._new_symbol(name or f"{self._op.name.partition('.')[2]}_size", SymbolInfo("data", self._op))
        self.bound(all_of(ge(symbol, at_least), 1 if at_most is None else le(symbol, at_most)))
        return symbol

    def unknown(self, why: str) -> Dim:
        self.gave_up = True
        return self._new_symbol("unknown", SymbolInfo("unknown", self._op, why))

    def give_up(self, dtype: str | None, why: str) -> Tensor:
        self.gave_up = True
        self._walker.gaps.append(Gap(self._op, why))
        return Tensor(dtype)

    def untracked(self, source: Tensor, *, at_most: Dim | None = None) -> Dim:
        values = [value for value, given in zip(self._op.operands, self._operands, strict=True) if given is source]
        if depends_on_data(values or self._op.operands, self._walker.frame.types):
            return self.fresh(at_most=at_most)
        return self.unknown("it is computed in a way that is not tracked")

    def derived_from(self, *sizes: Dim) -> Dim:
        """Return a new symbol, for use outside a region, for a size that hangs on these from inside it."""
        if any(self._walker.symbols[symbol].kind == "unknown" for symbol in symbols_of(sizes)):
            return self.unknown("it is lost inside a region")
        return self.fresh()

    def without_vague_formulas(self, result: Type) -> Type:
        """Put a new unknown symbol for each long formula of others, and forget elements that are such formulas."""
        symbols = self._walker.symbols
        if not isinstance(result, Tensor) or not any(map(symbols.is_too_vague, result.all_dims())):
            return result

        def shortened(dim: Dim) -> Dim:
            if not isinstance(dim, Expr) or not symbols.is_too_vague(dim):
                return dim
            first = min(
                (symbols[symbol] for symbol in dim.symbols & symbols.unknown_symbols), key=lambda info: info.serial
            )
            self.gave_up = True
            return self._new_symbol("unknown", first)

        def is_kept(element: Element) -> bool:
            parts = element if isinstance(element, Ratio) else (element,)
            return not any(isinstance(part, Expr) and symbols.is_too_vague(part) for part in parts)

        contents = result.contents and [element if is_kept(element) else None for element in result.contents]
        return result.replace(contents=contents, pattern=None).map_dims(shortened)

    def depends_on_data(self, dim: Dim) -> bool:
        self.consulted = True
        return isinstance(dim, Expr) and any(self._walker.symbols[symbol].tier for symbol in dim.symbols)

    def _new_symbol(self, stem: str, info: SymbolInfo) -> Symbol:
        return self._walker.symbols.fresh(stem, info)
