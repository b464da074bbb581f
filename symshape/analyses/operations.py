"""Counting multiply-accumulates. A loop's body counts once for each trip, and a branch as its larger side."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from xdsl.ir import Block

from symshape.dims import Dim, Expr, Symbol, as_dim, maximum, substitute, symbols_of, total
from symshape.dims.polynomial import factors_of, terms_of
from symshape.inference import Activation, Analysis
from symshape.inference.steps import Step
from symshape.ir import SymOp, UnresolvedError
from symshape.ir.literals import fingerprint
from symshape.ir.provenance import describe
from symshape.ir.structure import AssumeOp, IfOp
from symshape.ir.xdsl_private import operands_of, ops_of
from symshape.rules.foreign import foreign_op

Counts = dict[str, Dim]
"""By the ops' descriptions."""


class Operations:
    def __init__(self, analysis: Analysis) -> None:
        self.uncounted: dict[str, None] = {}
        """The ops that may multiply, and have no count."""
        self._by_types: dict[Hashable, Dim] = {}
        self.total, self.by_op = self._of_block(analysis.main, analysis.main.body)

    def _of_block(self, function: Activation, block: Block) -> tuple[Dim, Counts]:
        parts: list[Dim] = []
        by_op: defaultdict[str, list[Dim]] = defaultdict(list)
        for op in ops_of(block)[:-1]:
            if isinstance(op, SymOp):
                if (count := self._of_declared(function, op)) != 0:
                    parts.append(count)
                    by_op[describe(op)].append(count)
            elif (step := function.step(op)) is not None:
                count, inner = self._of_compound(function, step)
                parts.append(count)
                for source, share in inner.items():
                    by_op[source].append(share)
        return total(parts), {source: own[0] if len(own) == 1 else total(own) for source, own in by_op.items()}

    def _of_declared(self, function: Activation, op: SymOp) -> Dim:
        declaration = op.declaration
        if declaration.count_macs is None:
            traits = declaration.traits
            is_known = declaration.is_built_in and not traits.opaque and declaration is not foreign_op
            if not (is_known or traits.elementwise or traits.moves):
                self.uncounted[describe(op)] = None
            return 0
        operands = [function.type(operand) for operand in operands_of(op)]
        results = tuple(map(function.type, op.results))
        key = type(op), *op.properties, *map(fingerprint, op.properties.values()), *operands, *results
        if key not in self._by_types:
            attributes = declaration.with_defaults(op.given_attributes)
            result = results[0] if len(results) == 1 else results
            try:
                self._by_types[key] = as_dim(declaration.count_macs(result, *op.with_gaps(operands), **attributes))
            except UnresolvedError:
                self.uncounted[describe(op)] = None
                return 0
        return self._by_types[key]

    def _of_compound(self, function: Activation, step: Step) -> tuple[Dim, Counts]:
        op = step.op
        if step.callee is not None:
            return self._of_block(step.callee, step.callee.body)
        sides = [self._of_block(function, block) for block in function.entered_blocks(op)]
        totals = [count for count, _ in sides]
        by_op = {source: count for _, counts in sides for source, count in counts.items()}
        if step.trips is not None:
            trips, index = step.trips
            return _summed(total(totals), index, trips), {s: _summed(n, index, trips) for s, n in by_op.items()}
        if isinstance(op, IfOp) and not step.gave_up:
            return maximum(0, *totals), by_op
        if not isinstance(op, AssumeOp):
            self.uncounted[describe(op)] = None
        return total(totals), by_op


def _summed(count: Dim, index: Symbol, trips: Dim) -> Dim:
    """Add up over the iterations. That is exact up to squares of the index, which otherwise stays a symbol."""
    sums_of_powers = [trips, trips * (trips - 1) // 2, trips * (trips - 1) * (2 * trips - 1) // 6]
    terms, constant = terms_of(count)
    parts = [constant * trips]
    for monomial, weight in terms.items():
        power = factors_of(monomial).count(index)
        others: list[Expr] = [factor for factor in factors_of(monomial) if factor is not index]
        if power >= len(sums_of_powers) or index in symbols_of(others):
            parts.append(weight * monomial * trips)
        else:
            parts.append(weight * substitute(monomial, {index: 1}) * sums_of_powers[power])
    return total(parts)
