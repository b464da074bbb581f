"""TOSA's reductions, rearrangements and arithmetic on shapes."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, plain, translates
from symshape.importers.mlir.ops.upstream.elementwise import ceil_div, own_name
from symshape.importers.mlir.ops.upstream.tosa import ignores_nan, parameter, without_nans

_REDUCTIONS = {"product": "prod"} | {name: name for name in ("all", "any", "max", "min", "prod", "sum")}
_ON_SHAPES = {
    "add": "add", "sub": "sub", "mul": "mul", "div_floor": "floor_div", "mod": "mod", "min": "minimum",
    "max": "maximum",
}  # fmt: skip

plain("tosa.concat", "concat", "axis")
plain("tosa.concat_shape", "concat")
for _name, _op in _ON_SHAPES.items():
    plain(f"tosa.{_name}_shape", _op)


@translates(*(f"tosa.reduce_{name}" for name in _REDUCTIONS))
def _reduce(node: Node) -> Outputs:
    name = _REDUCTIONS[own_name(node).removeprefix("reduce_")]
    axes = [node.integer("axis")]
    result = node.one(f"reduce_{name}", without_nans(node, name), axes, keepdims=True)
    if ignores_nan(node):
        is_empty = node.one("reduce_all", node.one("isnan", node.input(0)), axes, keepdims=True)
        return node.one("where", is_empty, math.nan, result)
    return result


@translates("tosa.argmax")
def _argmax(node: Node) -> Outputs:
    place = node.one("argmax", without_nans(node, "max"), axis=node.integer("axis"), keepdims=False)
    return node.one("cast", place, to=node.result_dtype())


def _listed(node: Node, position: int, name: str) -> SSAValue:
    """Return a list of sizes. It is an operand, or once was an attribute."""
    return node.optional(position) or node.constant(node.integers(name), "int64")


@translates("tosa.reshape")
def _reshape(node: Node) -> Outputs:
    return node.one("reshape", node.input(0), _listed(node, 1, "new_shape"))


@translates("tosa.tile")
def _tile(node: Node) -> Outputs:
    return node.one("tile", node.input(0), _listed(node, 1, "multiples"))


@translates("tosa.transpose")
def _transpose(node: Node) -> Outputs:
    perm = node.fixed(1, "a permutation") if node.has(1) else node.integers("perms")
    return node.one("transpose", node.input(0), perm=perm)


@translates("tosa.reverse")
def _reverse(node: Node) -> Outputs:
    return node.one("flip", node.input(0), axes=[node.integer("axis")])


@translates("tosa.slice")
def _slice(node: Node) -> Outputs:
    """A size of -1 stands for the rest of the axis."""
    starts = _listed(node, 1, "start")
    sizes = _listed(node, 2, "size")
    rests = node.one("sub", node.one("shape_of", node.input(0)), starts)
    sizes = node.one("where", node.one("equal", sizes, -1), rests, sizes)
    return node.one("take_block", node.input(0), starts, sizes, [1] * node.rank_of(0))


@translates("tosa.pad")
def _pad(node: Node) -> Outputs:
    pairs = node.one("reshape", node.one("cast", node.input(1), to="int64"), [-1, 2])
    node.add("demand", node.one("greater_equal", pairs, 0), what="the padding cannot be negative")
    pads = node.one("reshape", node.one("transpose", pairs), [-1])
    return node.one("pad", node.input(0), pads, parameter(node, 2, "input_zp", node.dtype_of(0)))


@translates("tosa.gather", "tosa.scatter")
def _indexed(node: Node) -> Outputs:
    patterns = ["values: batch _ channels", "indices: batch count", "updates: batch count channels"]
    node.add("expect_shapes", *node.inputs, patterns=patterns[: len(node.inputs)])
    x = node.input(0)
    indices = node.one("unsqueeze", node.input(1), [2])
    if node.op_type == "tosa.gather":
        return node.one("gather_nd", x, node.one("cast", indices, to="int64"), batch_dims=1)
    indices = node.one("broadcast_to", indices, node.one("shape_of", node.input(2)))
    return node.one("scatter_elements", x, indices, node.input(2), axis=1)


@translates("tosa.dim")
def _dim(node: Node) -> Outputs:
    return node.one("gather", node.one("shape_of", node.input(0)), [node.integer("axis")])


@translates("tosa.div_ceil_shape")
def _ceiling(node: Node) -> Outputs:
    return ceil_div(node, node.input(0), node.input(1))
