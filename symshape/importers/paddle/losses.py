"""The losses that Paddle has ops for. The others are saved as arithmetic."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, translates

_LEAST_LOG = -100.0
"""Where `bce_loss` cuts its logarithms off."""


@translates("cross_entropy_with_softmax")
def _cross_entropy(node: Node) -> Outputs:
    """Hard labels have an axis of size 1 in place of the classes."""
    x = node.input(0)
    labels = node.input(1)
    axis = node.integer("axis")
    logs = node.one("log_softmax", x, axis=axis) if node.flag("use_softmax") else node.one("log", x)
    if node.flag("soft_label"):
        picked = node.one("reduce_sum", node.one("mul", labels, logs), [axis], keepdims=True)
    else:
        ignored = node.one("equal", labels, node.integer("ignore_index"))
        picked = node.one("gather_elements", logs, node.one("where", ignored, 0, labels), axis=axis)
        picked = node.one("where", ignored, 0.0, picked)
    return [node.one("exp", logs), node.one("neg", picked)]


@translates("nll_loss")
def _nll_loss(node: Node) -> Outputs:
    """Where the targets' weights add up to 0, Paddle's mean is the sum."""

    def loss(x: SSAValue, reduction: str) -> SSAValue:
        ignored = node.integer("ignore_index")
        return node.one("nll_loss", x, node.input(1), node.optional(2), reduction=reduction, ignore_index=ignored)

    x = node.input(0)
    if (reduction := node.string("reduction")) != "mean":
        return loss(x, reduction)
    total_weight = loss(node.filled_like(x, -1), "sum")
    divisor = node.one("where", node.one("equal", total_weight, 0), 1, total_weight)
    return node.one("div", loss(x, "sum"), divisor)


@translates("bce_loss")
def _bce_loss(node: Node) -> Outputs:
    def term(chance: SSAValue, label: SSAValue) -> SSAValue:
        return node.one("mul", label, node.one("maximum", node.one("log", chance), _LEAST_LOG))

    negative = term(node.one("sub", 1.0, node.input(0)), node.one("sub", 1.0, node.input(1)))
    return node.one("neg", node.one("add", term(node.input(0), node.input(1)), negative))


@translates("sigmoid_cross_entropy_with_logits")
def _bce_with_logits(node: Node) -> Outputs:
    if node.has(2) or node.flag("normalize"):
        node.unknown("with pos_weight or normalize")
    x = node.input(0)
    labels = node.input(1)
    losses = node.one("sub", node.one("softplus", x), node.one("mul", x, labels))
    return node.one("where", node.one("equal", labels, node.integer("ignore_index")), 0.0, losses)


@translates("huber_loss")
def _huber_loss(node: Node) -> Outputs:
    residual = node.one("sub", node.input(1), node.input(0))
    distance = node.one("abs", residual)
    near = node.one("minimum", distance, node.number("delta"))
    return [node.one("mul", near, node.one("sub", distance, node.one("mul", near, 0.5))), residual]
