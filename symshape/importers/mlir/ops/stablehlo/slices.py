"""Slices, updates of slices, and padding."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.records import Value
from symshape.ir.dtypes import integer_range

_INSIDE = "a slice must lie within its operand"


@translates("stablehlo.slice")
def _slice(node: Node) -> Outputs:
    x = node.input(0)
    starts, limits, strides = map(node.integers, ("start_indices", "limit_indices", "strides"))
    if not len(starts) == len(limits) == len(strides) == node.rank_of(0):
        raise InputError("there must be a start, a limit and a stride for each axis")
    if not all(0 <= start <= limit for start, limit in zip(starts, limits, strict=True)) or min(strides, default=1) < 1:
        raise InputError("a slice must run forward, from 0 or later")
    sizes = node.operand_type(0).sizes or ()
    if any(limit > (size or 0) for limit, size in zip(limits, sizes, strict=True)):
        node.add("demand", node.one("less_equal", limits, node.one("shape_of", x)), what=_INSIDE)
    return node.one("slice", x, starts, limits, None, strides)


@translates("stablehlo.real_dynamic_slice")
def _real_dynamic_slice(node: Node) -> Outputs:
    x = node.input(0)
    starts, limits, strides = (node.one("cast", node.input(position), to="int64") for position in (1, 2, 3))
    node.add("demand", node.one("greater", strides, 0), what="a stride must be positive")
    if (lengths := _added_to(node.op.operands[1], node.op.operands[2])) is not None:
        # XLA makes a `dynamic_slice` of this, so the starts are clamped.
        limits = node.one("cast", node.translation.values[lengths], to="int64")
        block = node.one("clamped_slice", x, starts, limits)
        return node.one("slice", block, [0] * node.rank_of(0), limits, None, strides)
    for lesser, greater in ((0, starts), (starts, limits), (limits, node.one("shape_of", x))):
        node.add("demand", node.one("less_equal", lesser, greater), what=_INSIDE)
    return node.one("slice", x, starts, limits, None, strides)


def _added_to(start: Value, limit: Value) -> Value | None:
    """Return `n` if the limit is `start + n`. Inference cannot cancel an unknown start, as narrow integers wrap."""
    op = limit.maker
    if op is None or op.name not in ("stablehlo.add", "arith.addi") or start not in op.operands:
        return None
    return op.operands[1 - op.operands.index(start)]


def _starts(node: Node, first: int) -> SSAValue:
    """Return the scalar operands from this position on as a vector."""
    if not node.has(first):
        return node.constant([], "int64")
    starts = node.one("stack", *node.inputs[first:])
    if node.dtype_of(first) == "uint64":
        starts = node.one("minimum", starts, integer_range("int64")[1])
    return node.one("cast", starts, to="int64")


@translates("stablehlo.dynamic_slice")
def _dynamic_slice(node: Node) -> Outputs:
    return node.one("clamped_slice", node.input(0), _starts(node, 1), node.integers("slice_sizes"))


@translates("stablehlo.dynamic_update_slice")
def _dynamic_update_slice(node: Node) -> Outputs:
    return node.one("clamped_update", node.input(0), node.input(1), _starts(node, 2))


@translates("stablehlo.pad")
def _pad(node: Node) -> Outputs:
    x, value = node.padded(2)
    if any(gaps := node.integers("interior_padding")):
        x = node.one("pad_between", x, gaps, value)
    return node.one("pad", x, node.integers("edge_padding_low") + node.integers("edge_padding_high"), value)


@translates("stablehlo.dynamic_pad")
def _dynamic_pad(node: Node) -> Outputs:
    x, value, low, high, gaps = map(node.input, range(5))
    return node.one("pad", node.one("pad_between", x, gaps, value), node.one("concat", low, high), value)
