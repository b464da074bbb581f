"""JAX's calls of LAPACK for the LU and singular value decompositions, behind `solve`, `inv`, `det` and `svd`."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs
from symshape.importers.mlir.ops.stablehlo.custom_calls import CUSTOM_CALLS
from symshape.importers.mlir.ops.stablehlo.shapes import static_shape
from symshape.importers.mlir.ops.stablehlo.solvers import option, success


def _getrf(node: Node) -> Outputs:
    """Gaussian elimination. It also gives the row that each was swapped with, counted from 1."""
    x = node.input(0)
    rows = node.one("unsqueeze", node.one("arange", 0, node.size(x, -2), 1), [1])
    columns = node.one("arange", 0, node.size(x, -1), 1)
    count = node.one("minimum", node.size(x, -2), node.size(x, -1))
    steps = node.one("arange", 0, count, 1)

    def eliminate(step: SSAValue, a: SSAValue, swaps: SSAValue) -> Sequence[SSAValue]:
        at = node.one("unsqueeze", step, [0])
        column = node.one("gather", a, at, axis=-1)
        magnitudes = node.one("add", *(node.one("abs", node.one(part, column)) for part in ("real", "imag")))
        candidates = node.one("where", node.one("less", rows, step), -1, magnitudes)
        best = node.one("argmax", candidates, axis=-2, keepdims=True)
        order = node.one("where", node.one("equal", rows, best), step, rows)
        order = node.one("where", node.one("equal", rows, step), best, order)
        a = node.one("gather_elements", a, node.one("expand", order, node.one("shape_of", a)), axis=-2)
        swapped = node.one("cast", node.one("add", node.one("squeeze", best, [-1]), 1), to="int32")
        swaps = node.one("where", node.one("equal", steps, step), swapped, swaps)
        return node.constant(True), _eliminated(node, a, at, rows, columns), swaps

    shape = node.one("concat", node.one("shape_of", x, end=-2), node.one("shape_of", steps))
    swaps = node.one("full", shape, node.constant(0, "int32"))
    return *node.emitter.loop(count, node.constant(True), [x, swaps], eliminate), success(node)


def _eliminated(node: Node, a: SSAValue, at: SSAValue, rows: SSAValue, columns: SSAValue) -> SSAValue:
    """Subtract multiples of a row from those below it, and keep the factors in its column."""
    row = node.one("gather", a, at, axis=-2)
    pivot = node.one("gather", row, at, axis=-1)
    divisor = node.one("where", node.one("equal", pivot, 0), 1, pivot)
    factors = node.one("div", node.one("gather", a, at, axis=-1), divisor)
    lower = node.one("where", node.one("greater", columns, at), node.one("sub", a, node.one("mul", factors, row)), a)
    lower = node.one("where", node.one("equal", columns, at), factors, lower)
    return node.one("where", node.one("greater", rows, at), lower, a)


def _gesdd(node: Node) -> Outputs:
    """The first result is scratch space, and so are the vectors where they are not asked for."""
    mode = option(node, "mode")
    if mode not in "ANS":
        node.unknown(f"for a singular value decomposition in mode {mode}")
    u, values, vh = node.add("svd", node.input(0), complete=mode == "A")
    if mode == "N":
        zero = node.constant(0, node.dtype_of(0))
        u, vh = (node.one("full", node.optional(1 + at) or static_shape(node, at), zero) for at in (2, 3))
    return node.input(0), values, u, vh, success(node)


CUSTOM_CALLS.update({f"lapack_{precision}getrf_ffi": _getrf for precision in "sdcz"})
CUSTOM_CALLS.update({f"lapack_{precision}gesdd_ffi": _gesdd for precision in "sdcz"})
