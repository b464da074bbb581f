"""Losses."""

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Value
from symshape.importers.torch.schemas import aten
from symshape.ir.dtypes import FLOATS

_REDUCTIONS = ("none", "mean", "sum")


def _reduced(node: Node, losses: Value, reduction: int) -> Value:
    return node.one(f"reduce_{_REDUCTIONS[reduction]}", losses) if reduction else losses


@aten("mse_loss", "l1_loss")
def _distance_loss(node: Node, x: Value, target: Value, reduction: int = 1) -> Outputs:
    differences = node.one("sub", *node.promote(x, target))
    return _reduced(node, node.one("square" if node.op_type == "mse_loss.default" else "abs", differences), reduction)


@aten("smooth_l1_loss", "huber_loss")
def _smooth_loss(node: Node, x: Value, target: Value, reduction: int = 1, beta: float = 1, delta: float = 1) -> Outputs:
    knee = beta * delta  # each op has one of the two
    errors = node.one("abs", node.one("sub", *node.promote(x, target)))
    near = node.one("div", node.one("square", errors), 2 * knee or 1)
    losses = node.one("where", node.one("less", errors, knee), near, node.one("sub", errors, knee / 2))
    return _reduced(node, node.scaled(losses, delta), reduction)


@aten("binary_cross_entropy", "binary_cross_entropy_with_logits")
def _binary_loss(
    node: Node,
    x: Value,
    target: Value,
    weight: Value | None = None,
    pos_weight: Value | None = None,
    reduction: int = 1,
) -> Outputs:
    node.require_shape(target, node.shape(x), "the target must have the input's shape")
    if node.op_type == "binary_cross_entropy.default":
        chances = x, node.one("sub", 1, x)
        if_true, if_false = (node.one("minimum", node.one("neg", node.one("log", p)), 100) for p in chances)
    else:
        if_true, if_false = (node.one("softplus", logits) for logits in (node.one("neg", x), x))

    def weighted(losses: Value, factor: Value | None) -> Value:
        return node.scaled(losses, node.one("broadcast_to", factor, node.shape(x))) if factor else losses

    losses = node.one(
        "add", weighted(weighted(if_true, pos_weight), target), weighted(if_false, node.one("sub", 1, target))
    )
    return _reduced(node, weighted(losses, weight), reduction)


@aten("nll_loss_nd", "cross_entropy_loss")
def _class_loss(
    node: Node,
    x: Value,
    target: Value,
    weight: Value | None = None,
    reduction: int = 1,
    ignore_index: int = -100,
    label_smoothing: float = 0.0,
) -> Outputs:
    axis = int(node.rank(x) > 1)
    scores = node.one("log_softmax", x, axis=axis) if node.op_type == "cross_entropy_loss.default" else x
    if node.dtype(target) in FLOATS:
        node.require_shape(target, node.shape(x), "the probabilities must have the input's shape")
        if weight:
            node.require_shape(weight, node.shape(x, axis, axis + 1), "there must be a weight for each class")
            scores = node.one("mul", scores, node.one("unsqueeze", weight, range(1, node.rank(x) - axis)))
        chances = node.scaled(node.cast(target, node.dtype(x)), 1 - label_smoothing)
        if label_smoothing:
            chances = node.one(
                "add", chances, node.one("div", label_smoothing, node.cast(node.size(x, axis), node.dtype(x)))
            )
        terms = node.one("mul", scores, chances)
        return _reduced(node, node.one("neg", node.one("reduce_sum", terms, [axis])), reduction)
    labels = node.cast(target, "int64")
    if not axis:
        scores = node.one("unsqueeze", scores, [0])
        labels = node.one("reshape", labels, [1])
    node.add("demand_indices", scores, node.one("where", node.one("equal", labels, ignore_index), 0, labels), axis=1)
    losses = node.one("nll_loss", scores, labels, weight, reduction=_REDUCTIONS[reduction], ignore_index=ignore_index)
    if label_smoothing:
        return node.uncomputed(node.shape(losses) if axis else node.vector([]), node.dtype(x))
    return losses if axis else node.one("reshape", losses, [])
