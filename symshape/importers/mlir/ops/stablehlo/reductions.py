"""`reduce`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo import bodies
from symshape.importers.mlir.ops.stablehlo.bodies import Values
from symshape.importers.mlir.records import Block
from symshape.ir.dtypes import INTEGERS, integer_range

_REDUCTIONS = {"add": "reduce_sum", "mul": "reduce_prod", "max": "reduce_max", "min": "reduce_min"}
_OF_BOOLS = {"max": "reduce_any", "min": "reduce_all"}
_BINARY = {"add": "add", "mul": "mul", "max": "maximum", "min": "minimum"}
_LOGICAL = {"max": "logical_or", "min": "logical_and"}


def reduced_operands(node: Node, body: Block) -> tuple[Values, Values]:
    """Return the inputs and the initial values, which follow them."""
    count = len(node.op.results)
    if not count:
        raise InputError("it must give a result")
    bodies.checked(body, 2 * count, count)
    node.alike(*range(count))
    if any(node.rank_of(position) for position in range(count, 2 * count)):
        raise InputError("an initial value must be a scalar")
    return bodies.promoted(node, body, 0), bodies.promoted(node, body, count)


def with_initial(node: Node, combination: str, totals: SSAValue, initial: SSAValue) -> SSAValue:
    """Combine the totals of a lone input with its initial value, unless that would change nothing."""
    dtype = node.result_dtype()
    bounds = (0, 1) if dtype == "bool" else (-np.inf, np.inf)
    least, greatest = integer_range(dtype) if dtype in INTEGERS else bounds
    if node.elements(1) == [{"add": 0, "mul": 1, "max": least, "min": greatest}[combination]]:
        return totals
    return node.one((_LOGICAL if dtype == "bool" else _BINARY)[combination], totals, initial)


@translates("stablehlo.reduce")
def _reduce(node: Node) -> Outputs:
    body = node.region()
    xs, initial = reduced_operands(node, body)
    axes = node.integers("dimensions")
    rank = node.rank_of(0)
    kept = [axis for axis in range(rank) if axis not in axes]
    if len(kept) + len(axes) != rank:
        raise InputError(f"the dimensions {list(axes)} must be distinct axes of a tensor of rank {rank}")
    if (combination := bodies.combination_of(body)) in _REDUCTIONS:
        name = (_OF_BOOLS if node.result_dtype() == "bool" else _REDUCTIONS)[combination]
        return with_initial(node, combination, node.one(name, xs[0], axes, empty_is_noop=True), initial[0])
    if axes and (extreme := _sought_extreme(body)):
        return _extreme_and_index(node, extreme, xs, initial, axes)
    lanes = [_as_lanes(node, x, sorted(axes), kept) for x in xs]
    return bodies.folded(node, partial(bodies.applied, node, body), initial, lanes)


def _as_lanes(node: Node, x: SSAValue, axes: Sequence[int], kept: Sequence[int]) -> SSAValue:
    """Merge the axes into a first one."""
    lanes = node.one("unsqueeze", node.one("transpose", x, perm=(*axes, *kept)), [0])
    return node.one("flatten", lanes, end=len(axes))


def _sought_extreme(body: Block) -> str | None:
    """Return "max" or "min" for the body of JAX's `argmax` or `argmin`."""
    if len(body.yielded) != 2 or body.yielded[1].type.dtype not in INTEGERS or body.yielded[0].type.dtype == "bool":
        return None
    written = bodies.formulas(body, "aibj")
    for extreme, beats in (("max", "GT"), ("min", "LT")):
        wins = f"or({beats}(a,b),NE(a,a))"
        expected = [f"select({wins},a,b)", f"select(or({wins},and(EQ(a,b),LT(i,j))),i,j)"]
        if [written[value] for value in body.yielded] == expected:
            return extreme
    return None


def _extreme_and_index(node: Node, extreme: str, xs: Values, initial: Values, axes: Sequence[int]) -> Values:
    """The index is the least of those that go with the extreme, which any NaN is. The initial pair takes part."""
    values, indices = xs
    best = node.one(_BINARY[extreme], node.one(_REDUCTIONS[extreme], values, axes), initial[0])
    dtype = node.result_dtype(1)
    last = node.constant(integer_range(dtype)[1], dtype)

    def candidates(value: SSAValue, index: SSAValue, sought: SSAValue) -> SSAValue:
        is_best = node.one("logical_or", node.one("equal", value, sought), node.one("not_equal", value, value))
        return node.one("where", is_best, index, last)

    first = node.one("reduce_min", candidates(values, indices, node.one("unsqueeze", best, axes)), axes)
    return best, node.one("minimum", first, candidates(initial[0], initial[1], best))
