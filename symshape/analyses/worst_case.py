"""The most that a formula can be, whatever the data: its data symbols give way to their bounds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from symshape.dims import Dim, Expr, Symbol, bounds, maximum, minimum, nodes, product, symbols_of, total
from symshape.dims.polynomial import terms_of
from symshape.inference import Activation, Analysis


class WorstCase:
    def __init__(self, analysis: Analysis) -> None:
        self._symbols = analysis.symbols
        self._limits: defaultdict[Symbol, list[Dim]] = defaultdict(list)
        self._analysis = analysis
        self._is_read = False

    def greatest(self, dim: Dim) -> Dim | None:
        """Return an upper bound in the inputs' sizes, if there is one."""
        return self._extreme(dim, is_high=True)

    def _limits_of(self, symbol: Symbol) -> list[Dim]:
        if not self._is_read:
            self._is_read = True
            for fact in self._analysis.reduced_facts:
                self._add_limit(fact.condition)
            for index, limit in _loop_limits(self._analysis.main):
                self._limits[index].append(limit)
        return self._limits[symbol]

    def _add_limit(self, condition: Dim) -> None:
        """Read a comparison as a limit on its newest symbol, so that no two symbols limit each other."""
        if not isinstance(condition, nodes.AtLeast | nodes.AtMost | nodes.Equal):
            return
        newest = max(condition.symbols, key=lambda symbol: self._symbols[symbol].expendability)
        weight = terms_of(condition.core)[0].get(newest, 0)
        rest = condition.core - weight * newest
        is_upper = isinstance(condition, nodes.Equal) or isinstance(condition, nodes.AtMost) == (weight > 0)
        if weight and is_upper and newest not in symbols_of([rest]):
            self._limits[newest].append((condition.limit - rest) // weight)

    def _extreme(self, dim: Dim, *, is_high: bool) -> Dim | None:
        if not isinstance(dim, Expr) or self._symbols.are_inputs(dim):
            return dim
        if isinstance(dim, Symbol):
            return self._least_of(self._limits_of(dim)) if is_high else 0
        if isinstance(dim, nodes.Polynomial):
            ends = [self._extreme(part, is_high=is_high == (weight > 0)) for part, weight in dim.terms.items()]
            weighted = [end * weight for end, weight in zip(ends, dim.terms.values(), strict=True) if end is not None]
            return total([*weighted, dim.constant]) if len(weighted) == len(ends) else None
        if isinstance(dim, nodes.Minimum) and is_high:
            return self._least_of(list(dim.operands))
        return self._of_parts(dim, is_high)

    def _of_parts(self, dim: Expr, is_high: bool) -> Dim | None:
        low, high = bounds(dim)
        parts = dim.operands[1:] if isinstance(dim, nodes.Select) else dim.operands
        if isinstance(dim, nodes.Condition | nodes.Remainder) and isinstance(dim.operands[-1], int | nodes.Condition):
            return high if is_high else low
        if not is_high:
            return 0 if low >= 0 else None
        ends = [end for part in parts if (end := self.greatest(part)) is not None]
        if len(ends) < len(parts):
            return None
        if isinstance(dim, nodes.Maximum | nodes.Broadcast | nodes.Select):
            return maximum(*ends)
        if any(bounds(part)[0] < 0 for part in parts):
            return None
        if isinstance(dim, nodes.Monomial):
            return product(ends)
        return ends[0] // parts[1] if isinstance(dim, nodes.FloorDiv) and isinstance(parts[1], int) else ends[0]

    def _least_of(self, limits: list[Dim]) -> Dim | None:
        ends = [end for limit in limits if (end := self.greatest(limit)) is not None]
        return minimum(*ends) if ends else None


def _loop_limits(function: Activation) -> Iterator[tuple[Symbol, Dim]]:
    for step in function.steps():
        if step.trips is not None:
            yield step.trips.index, maximum(step.trips.total - 1, 0)
        if step.callee is not None:
            yield from _loop_limits(step.callee)
