"""The losses that Paddle has ops for. The others are saved as arithmetic."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Results, UntranslatableError, translates

_LEAST_LOG = -100.0
"""Where `bce_loss` cuts its logarithms off."""


@translates("cross_entropy_with_softmax")
def _cross_entropy(node: Node) -> Results:
    """Hard labels have an axis of size 1 in place of the classes."""
    x, labels, axis = node[0], node[1], node.attribute("axis", int)
    logs = node.emit("log_softmax", x, axis=axis) if node.flag("use_softmax") else node.emit("log", x)
    if node.flag("soft_label"):
        picked = node.emit("reduce_sum", node.emit("mul", labels, logs), [axis], keepdims=True)
    else:
        ignored = node.emit("equal", labels, float(node.attribute("ignore_index", int)))
        picked = node.emit("gather_elements", logs, node.emit("where", ignored, 0.0, labels), axis=axis)
        picked = node.emit("where", ignored, 0.0, picked)
    return [node.emit("exp", logs), node.emit("neg", picked)]


@translates("nll_loss")
def _nll_loss(node: Node) -> Results:
    reduction, ignored = node.attribute("reduction", str), node.attribute("ignore_index", int)
    return node.emit("nll_loss", node[0], node[1], node.optional(2), reduction=reduction, ignore_index=ignored)


@translates("bce_loss")
def _bce_loss(node: Node) -> Results:
    def term(chance: SSAValue, label: SSAValue) -> SSAValue:
        return node.emit("mul", label, node.emit("maximum", node.emit("log", chance), _LEAST_LOG))

    negative = term(node.emit("sub", 1.0, node[0]), node.emit("sub", 1.0, node[1]))
    return node.emit("neg", node.emit("add", term(node[0], node[1]), negative))


@translates("sigmoid_cross_entropy_with_logits")
def _bce_with_logits(node: Node) -> Results:
    if node.has(2) or node.flag("normalize"):
        raise UntranslatableError("pos_weight or normalize")
    x, labels = node[0], node[1]
    losses = node.emit("sub", node.emit("softplus", x), node.emit("mul", x, labels))
    return node.emit("where", node.emit("equal", labels, float(node.attribute("ignore_index", int))), 0.0, losses)


@translates("huber_loss")
def _huber_loss(node: Node) -> Results:
    residual = node.emit("sub", node[1], node[0])
    distance = node.emit("abs", residual)
    near = node.emit("minimum", distance, node.attribute("delta", float))
    return [node.emit("mul", near, node.emit("sub", distance, node.emit("mul", near, 0.5))), residual]
