"""Random numbers. JAX's default generator is plain arithmetic, and needs none of these."""

from __future__ import annotations

from symshape.importers.mlir.node import TRANSLATORS, Node, Outputs, shape_rule, translates
from symshape.importers.mlir.ops.stablehlo.custom_calls import CUSTOM_CALLS
from symshape.importers.mlir.ops.stablehlo.shapes import static_shape
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import FLOATS

_GENERATOR = "stablehlo.rng_bit_generator"


@translates("stablehlo.rng")
def _rng(node: Node) -> Outputs:
    a, b = (node.one("cast", node.input(position), to="float64") for position in (0, 1))
    if node.string("rng_distribution") == "NORMAL":
        offsets = node.one("mul", node.one("random_normal", node.input(2), dtype="float64"), b)
    else:
        offsets = node.one("mul", node.one("random_uniform", node.input(2), dtype="float64"), node.one("sub", b, a))
    drawn = node.one("add", a, offsets)
    if node.result_dtype() not in FLOATS:
        drawn = node.one("floor", drawn)
    return node.one("cast", drawn, to=node.result_dtype())


@translates(_GENERATOR, lowers=False)
def _rng_bit_generator(node: Node) -> Outputs:
    """Its bits follow from the state, in a way that is each compiler's own."""
    shape = node.optional(1) or node.constant(static_shape(node, 1), "int64")
    return TRANSLATORS.by_shape_rule(node, _GENERATOR, node.input(0), shape, dtype=node.result_dtype(1))


CUSTOM_CALLS["stablehlo.dynamic_rng_bit_generator"] = _rng_bit_generator


@shape_rule(_GENERATOR, translated=False)
def _state_and_bits(cx: Context, state: Tensor, shape: Tensor, *, dtype: str) -> tuple[Tensor, Tensor]:
    return state.like(), Tensor(dtype, cx.sizes(shape))
