"""The losses that Paddle has ops for. The others are saved as arithmetic."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.dims import maximum
from symshape.importers.paddle.node import Node, Outputs, shape_rule, translates
from symshape.ir import Context, Tensor
from symshape.rules.support.expectations import expect_shape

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


@translates("kldiv_loss")
def _kldiv_loss(node: Node) -> Outputs:
    """Paddle's own function saves the reduction as further ops."""
    if node.string("reduction") != "none":
        node.unknown("with a reduction")
    x = node.input(0)
    target = node.input(1)
    node.demand_shape(target, node.one("shape_of", x), "the target must have the input's shape")
    if node.flag("log_target"):
        return node.one("mul", node.one("exp", target), node.one("sub", target, x))
    losses = node.one("mul", target, node.one("sub", node.one("log", target), x))
    return node.one("where", node.one("less_equal", target, 0), 0, losses)


@translates("log_loss")
def _log_loss(node: Node) -> Outputs:
    def term(chance: SSAValue, label: SSAValue) -> SSAValue:
        return node.one("mul", label, node.one("log", node.one("add", chance, node.number("epsilon"))))

    for position in range(2):
        column = node.shape(node.size(node.input(0), 0), 1)
        node.demand_shape(node.input(position), column, "the chances and the labels must be columns of one length")
    negative = term(node.one("sub", 1.0, node.input(0)), node.one("sub", 1.0, node.input(1)))
    return node.one("neg", node.one("add", term(node.input(0), node.input(1)), negative))


@translates("label_smooth")
def _label_smooth(node: Node) -> Outputs:
    labels = node.input(0)
    classes = node.size(labels, -1)
    if node.has(1):
        prior = node.one("reshape", node.input(1), node.shape(classes))
    else:
        prior = node.one("reciprocal", node.one("cast_like", classes, labels))
    epsilon = node.number("epsilon")
    return node.one("add", node.one("mul", labels, 1 - epsilon), node.one("mul", prior, epsilon))


@translates("identity_loss")
def _identity_loss(node: Node) -> Outputs:
    return node.one(("reduce_sum", "reduce_mean", "identity")[node.integer("reduction")], node.input(0))


@translates("accuracy")
def _accuracy(node: Node) -> Outputs:
    guesses = node.input(1)
    total = node.size(guesses, 0)
    node.demand_shape(node.input(2), node.shape(total, 1), "each row must have one label")
    node.demand_equal(node.size(node.input(0), 0), total, "each row of guesses must have its scores")
    hits = node.one("reduce_any", node.one("equal", guesses, node.input(2)), [1])
    correct = node.one("reduce_sum", node.one("cast", hits, to="int32"))
    share = node.one(
        "div", *(node.one("cast", count, to="float32") for count in (correct, node.one("maximum", total, 1)))
    )
    return [share, correct, node.one("cast", total, to="int32")]


@shape_rule("hsigmoid_loss")
def _hsigmoid_loss(cx: Context, x: Tensor, labels: Tensor, weight: Tensor) -> Tensor:
    batch, features = cx.shape(x, 2, "the input")
    expect_shape(cx, weight, (cx.shape(weight, 2, "the weight")[0], features), "the weight")
    cx.check(labels.rank > 0, "the labels cannot be a scalar")
    return Tensor(x.dtype, (cx.equal(batch, labels.shape[0], "numbers of rows and labels"), 1))


@shape_rule("class_center_sample")
def _class_center_sample(cx: Context, labels: Tensor, *, num_classes: int, num_samples: int) -> tuple[Tensor, Tensor]:
    """Every class among the labels is kept, and others are drawn until there are enough."""
    (count,) = cx.shape(labels, 1, "the labels")
    cx.check(num_samples <= num_classes, f"{num_samples} of {num_classes} classes cannot be drawn")
    sampled = cx.fresh("sampled", at_least=num_samples, at_most=maximum(count, num_samples))
    return Tensor(labels.dtype, (count,)), Tensor(labels.dtype, (sampled,))
