"""`reduce_window`, its dynamic form, and `select_and_scatter`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Operand
from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.stablehlo import bodies
from symshape.importers.mlir.ops.stablehlo.bodies import Values
from symshape.importers.mlir.ops.stablehlo.custom_calls import CUSTOM_CALLS
from symshape.importers.mlir.ops.stablehlo.reductions import reduced_operands, with_initial
from symshape.importers.mlir.ops.stablehlo.scattering import ALONG_VECTOR, scattered
from symshape.importers.mlir.records import Block

_GEOMETRY = "window_dimensions", "window_strides", "window_dilations", "base_dilations"


def fixed_padding(node: Node, rank: int) -> SSAValue:
    amounts = node.integers("padding", (0,) * 2 * rank)
    if len(amounts) != 2 * rank:
        raise InputError(f"the padding needs {2 * rank} amounts, not {len(amounts)}")
    return node.constant(np.reshape(amounts, (rank, 2)), "int64")


def _fixed_geometry(node: Node) -> list[Operand]:
    rank = node.rank_of(0)
    return [*(node.integers(name, (1,) * rank) for name in _GEOMETRY), fixed_padding(node, rank)]


def _reduced_windows(node: Node, body: Block, geometry: Sequence[Operand]) -> Outputs:
    xs, initial = reduced_operands(node, body)
    combination = bodies.combination_of(body)
    if combination is not None and combination != "none":
        totals = node.one("reduce_window", xs[0], *geometry, reduction=combination)
        return with_initial(node, combination, totals, initial[0])
    lanes = [node.one("unfold_windows", x, fill, *geometry) for x, fill in zip(xs, initial, strict=True)]
    return bodies.folded(node, partial(bodies.applied, node, body), initial, lanes)


@translates("stablehlo.reduce_window")
def _reduce_window(node: Node) -> Outputs:
    return _reduced_windows(node, node.region(), _fixed_geometry(node))


def _dynamic_reduce_window(node: Node) -> Outputs:
    (callee,) = node.strings("called_computations")
    window, stride, spacing, dilation, padding = (node.input(2 * len(node.op.results) + at) for at in range(5))
    return _reduced_windows(node, node.function(callee), (window, stride, dilation, spacing, padding))


CUSTOM_CALLS["stablehlo.dynamic_reduce_window"] = _dynamic_reduce_window


@translates("stablehlo.select_and_scatter")
def _select_and_scatter(node: Node) -> Outputs:
    """Each window's choice is followed as a position in the flattened operand. Padding has -1, and is never chosen."""
    select = bodies.checked(node.region(0), 2, 1)
    combine = bodies.checked(node.region(1), 2, 1)
    x = node.input(0)
    (source,) = bodies.promoted(node, combine, 1)
    (initial,) = bodies.promoted(node, combine, 2)
    geometry = _fixed_geometry(node)

    def choose(best: SSAValue, chosen: SSAValue, value: SSAValue, position: SSAValue) -> Values:
        (is_kept,) = bodies.applied(node, select, best, value)
        is_kept = node.one("logical_and", is_kept, node.one("greater_equal", chosen, 0))
        is_kept = node.one("logical_or", is_kept, node.one("less", position, 0))
        return node.one("where", is_kept, best, value), node.one("where", is_kept, chosen, position)

    fills = node.constant_like(0, x), node.constant(-1)
    pairs = zip((x, bodies.positions_in(node, x)), fills, strict=True)
    _, chosen = bodies.folded(node, choose, fills, [node.one("unfold_windows", *pair, *geometry) for pair in pairs])
    flat = node.one("full", node.one("unsqueeze", node.one("element_count", x), [0]), initial)
    layout = ALONG_VECTOR | {"index_axis": node.rank_of(0)}
    (flat,) = scattered(node, combine, [flat], chosen, [source], layout)
    return node.one("reshape", flat, node.one("shape_of", x))
