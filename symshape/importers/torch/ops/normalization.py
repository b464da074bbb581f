"""The norms."""

from collections.abc import Sequence

import numpy as np

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Size, Value
from symshape.importers.torch.ops.reductions import moments, norm
from symshape.importers.torch.promotion import promoted
from symshape.importers.torch.schemas import aten


def _require_normalized(node: Node, x: Value, sizes: Sequence[Size], *parameters: Value | None) -> None:
    shape = node.vector(sizes)
    node.require(node.shape(x, -len(sizes)), "equal", shape, "the last axes must have the normalized shape")
    for parameter in filter(None, parameters):
        node.require_shape(parameter, shape, "a weight or a bias must have the normalized shape")


@aten("layer_norm", "native_layer_norm")
def _layer_norm(
    node: Node,
    x: Value,
    sizes: Sequence[Size],
    weight: Value | None = None,
    bias: Value | None = None,
    eps: float = 1e-5,
) -> Outputs:
    _require_normalized(node, x, sizes, weight, bias)
    y, *statistics = node.add("layer_norm", x, weight, bias, axis=-len(sizes), epsilon=float(eps))
    # A CPU keeps the statistics in a narrow float, where a GPU has float32.
    return [
        y,
        *(node.cast(found, saved.dtype or "") for found, saved in zip(statistics, node.result_types[1:], strict=False)),
    ]


@aten("rms_norm")
def _rms_norm(
    node: Node, x: Value, sizes: Sequence[Size], weight: Value | None = None, eps: float | None = None
) -> Outputs:
    _require_normalized(node, x, sizes, weight)
    epsilon = np.finfo(promoted(node.dtype(x), "float32")).eps if eps is None else eps
    return node.one("rms_norm", x, weight, axis=-len(sizes), epsilon=float(epsilon))


@aten("group_norm")
def _group_norm(
    node: Node, x: Value, groups: int, weight: Value | None = None, bias: Value | None = None, eps: float = 1e-5
) -> Value:
    for parameter in filter(None, (weight, bias)):
        node.require_shape(parameter, node.shape(x, 1, 2), "a weight or a bias must have a value per channel")
    return node.one("group_norm", x, weight, bias, groups=groups, epsilon=float(eps))


@aten("native_group_norm")
def _native_group_norm(
    node: Node,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    batch: Size,
    channels: Size,
    area: Size,
    groups: int,
    eps: float,
) -> Outputs:
    y = _group_norm(node, x, groups, weight, bias, eps)
    shape = node.vector([batch, groups, node.one("floor_div", channels, groups), area])
    variance, mean = moments(node, node.one("reshape", x, shape), [2, 3], False)
    return y, mean, node.one("rsqrt", node.one("add", variance, eps))


@aten(
    "batch_norm",
    "native_batch_norm",
    "_native_batch_norm_legit.default|no_stats",
    "_native_batch_norm_legit_no_training",
)
def _batch_norm(
    node: Node,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value | None = None,
    running_var: Value | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> list[Value]:
    if node.rank(x) < 2:
        node.require(node.one("element_count", x), "equal", 0, "an input without channels must be empty")
        return [x]
    dtype = node.dtype(x)
    channels = node.shape(x, 1, 2)
    affine = weight or node.full(channels, 1, dtype), bias or node.full(channels, 0, dtype)
    if not training:
        y = node.one("batch_norm", x, *affine, running_mean, running_var, epsilon=float(eps))
        if node.saved(x).device.startswith("cuda"):  # which alone keeps the statistics
            return [y]
        return [y, *(node.full(node.vector([0]), 0, saved.dtype or dtype) for saved in node.result_types[1:])]
    if node.op_type != "batch_norm.default":
        node.require_filled(node.shape(x), "a batch in training")
    axes = [0, *range(2, node.rank(x))]
    variance, mean = moments(node, x, axes, False)
    y = node.one("batch_norm", x, *affine, mean, variance, epsilon=float(eps))
    if running_mean and running_var:
        _blend_into(node, running_mean, mean, momentum)
        _blend_into(node, running_var, moments(node, x, axes, False, correction=1)[0], momentum)
    return [y, mean, node.one("rsqrt", node.one("add", variance, eps))]


def _blend_into(node: Node, running: Value, current: Value, momentum: float) -> None:
    node.require_shape(running, node.shape(current), "running statistics must have a value per channel")
    step = node.scaled(node.one("sub", node.cast(current, node.dtype(running)), running), momentum)
    node.memory.write(node.memory.slots[running], node.one("add", running, step))


@aten("instance_norm")
def _instance_norm(
    node: Node,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value | None,
    running_var: Value | None,
    use_input_stats: bool,
    momentum: float,
    eps: float,
) -> Outputs:
    if not use_input_stats:
        return _batch_norm(node, x, weight, bias, running_mean, running_var, False, momentum, eps)[0]
    if running_mean and running_var:
        statistics = moments(node, x, range(2, node.rank(x)), False, correction=1)
        for running, current in zip((running_var, running_mean), statistics, strict=True):
            _blend_into(node, running, node.one("reduce_mean", current, [0]), momentum)
    return node.one("instance_norm", x, weight, bias, epsilon=float(eps))


@aten("_weight_norm")
def _weight_norm(node: Node, direction: Value, length: Value, dim: int = 0) -> Outputs:
    axes = [axis for axis in range(node.rank(direction)) if dim == -1 or axis != node.axis(direction, dim)]
    return node.one("mul", direction, node.one("div", length, norm(node, direction, 2, axes, True)))
