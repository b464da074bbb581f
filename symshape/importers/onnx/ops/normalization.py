"""Softmax and the normalisations."""

from xdsl.ir import SSAValue

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("InstanceNormalization", "instance_norm", "epsilon")
plain("GroupNormalization", "group_norm", "epsilon", groups="num_groups")
plain("LpNormalization", "lp_norm", "axis", "p")
plain("LRN", "local_response_norm", "size", "alpha", "beta", "bias")

_SOFTMAXES = {"Softmax": "softmax", "LogSoftmax": "log_softmax", "Hardmax": "hardmax"}


for _op_type, _op in _SOFTMAXES.items():
    plain(_op_type, _op, "axis", since=13)


@translates(*_SOFTMAXES)
def softmax_over_trailing_axes(node: Node) -> Outputs:
    op = _SOFTMAXES[node.op_type]
    x = node.input(0)
    if (axis := node.integer("axis", 1)) == -1:
        return node.one(op, x, axis=axis)
    return node.one("reshape", node.one(op, node.one("as_matrix", x, axis=axis)), node.one("shape_of", x))


@translates("LayerNormalization")
def layer_normalization(node: Node) -> Outputs:
    axis = node.integer("axis", -1)
    epsilon = node.number("epsilon", 1e-5)
    y, *statistics = node.add("layer_norm", *node.inputs, axis=axis, epsilon=epsilon)
    stashed = node.dtype("stash_type", "float32")
    return [y, *(node.one("cast", s, to=stashed) if node.wants(i) else None for i, s in enumerate(statistics, 1))]


@translates("RMSNormalization")
def rms_normalization(node: Node) -> Outputs:
    y = node.one("rms_norm", *node.inputs, axis=node.integer("axis", -1), epsilon=node.number("epsilon", 1e-5))
    return node.one("cast_like", y, node.input(1))


@translates("MeanVarianceNormalization", since=9)
def mean_variance_normalization(node: Node) -> Outputs:
    axes = node.integers("axes", (0, 2, 3))
    return node.one("standardize", *node.inputs, axes=axes, epsilon=node.number("epsilon", 1e-9))


@translates("BatchNormalization", since=7)
def batch_normalization(node: Node) -> Outputs:
    x, *parameters = map(node.input, range(5))
    if node.flag("spatial", True):
        return _batch_norm(node, x, parameters)
    # Each position has statistics of its own, and so is a channel.
    flat = [node.one("flatten", parameter) for parameter in parameters]
    results = _batch_norm(node, node.one("as_matrix", x), flat)
    originals = [x, *parameters[2:], *parameters[2:]]
    return [node.one("reshape", y, node.one("shape_of", like)) for y, like in zip(results, originals, strict=False)]


def _batch_norm(node: Node, x: SSAValue, parameters: list[SSAValue]) -> list[SSAValue]:
    epsilon = node.number("epsilon", 1e-5)
    if not (node.flag("training_mode") or any(map(node.wants, range(1, 5)))):
        return [node.one("batch_norm", x, *parameters, epsilon=epsilon)]
    results = [*node.add("batch_norm_training", x, *parameters, epsilon=epsilon, momentum=node.number("momentum", 0.9))]
    if node.wants(3) or node.wants(4):
        # Without momentum, the running statistics are the batch's own.
        results += node.add("batch_norm_training", x, *parameters, epsilon=epsilon, momentum=0.0)[1:]
    return results
