"""The batch norms. Each is worked out with the features on the last axis, where vectors broadcast."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates


def _operands(node: Node, *vectors: str) -> list[SSAValue]:
    """Return the operand with its features last, and the vectors that follow it."""
    x = _features_last(node, node.input(0))
    given = [node.input(position) for position in range(1, len(vectors) + 1)]
    node.add("expect_shapes", x, *given, patterns=("operand: *_ features", *(f"{name}: features" for name in vectors)))
    return [x, *given]


def _features_last(node: Node, x: SSAValue) -> SSAValue:
    return node.one("move_axis", x, source=node.integer("feature_index"), destination=-1)


def _features_back(node: Node, x: SSAValue) -> SSAValue:
    return node.one("move_axis", x, source=-1, destination=node.integer("feature_index"))


def _per_feature(node: Node, reduction: str, x: SSAValue) -> SSAValue:
    return node.one(reduction, x, range(node.rank_of(0) - 1), empty_is_noop=True)


def _inverse_deviation(node: Node, variance: SSAValue) -> SSAValue:
    return node.one("rsqrt", node.one("add", variance, node.number("epsilon")))


def _normalized(node: Node, centered: SSAValue, scale: SSAValue, offset: SSAValue, variance: SSAValue) -> SSAValue:
    factor = node.one("mul", scale, _inverse_deviation(node, variance))
    return _features_back(node, node.one("add", node.one("mul", centered, factor), offset))


@translates("stablehlo.batch_norm_inference")
def _inference(node: Node) -> Outputs:
    x, scale, offset, mean, variance = _operands(node, "scale", "offset", "mean", "variance")
    return _normalized(node, node.one("sub", x, mean), scale, offset, variance)


@translates("stablehlo.batch_norm_training")
def _training(node: Node) -> Outputs:
    x, scale, offset = _operands(node, "scale", "offset")
    mean = _per_feature(node, "reduce_mean", x)
    centered = node.one("sub", x, mean)
    variance = _per_feature(node, "reduce_mean", node.one("square", centered))
    return _normalized(node, centered, scale, offset, variance), mean, variance


@translates("stablehlo.batch_norm_grad")
def _gradients(node: Node) -> Outputs:
    """With `z` standardised and `g` its gradient: `dx = scale / deviation * (g - mean(g) - z * mean(g * z))`."""
    x, scale, mean, variance = _operands(node, "scale", "mean", "variance")
    g = _features_last(node, node.alike(0, 4)[1])
    inverse = _inverse_deviation(node, variance)
    z = node.one("mul", node.one("sub", x, mean), inverse)
    gz = node.one("mul", g, z)
    centered = node.one("sub", g, _per_feature(node, "reduce_mean", g))
    projected = node.one("sub", centered, node.one("mul", z, _per_feature(node, "reduce_mean", gz)))
    dx = node.one("mul", projected, node.one("mul", scale, inverse))
    return _features_back(node, dx), _per_feature(node, "reduce_sum", gz), _per_feature(node, "reduce_sum", g)
