"""The `tosa` dialect. Ops that xDSL does not define are found by name, when they are written in generic form."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

import symshape.inference.dialects.arith  # noqa: F401  (has the rule for constants)
from symshape.dims import Dim, ge
from symshape.inference.control_flow.branches import infer_branch
from symshape.inference.dialects.declared import attribute_of
from symshape.inference.dialects.registry import handles, infers
from symshape.ir import Context, Tensor
from symshape.rules import joining, linalg, reshaping

handles("tosa", "cond_if")(infer_branch)


@infers("tosa", "abs bitwise_not cast ceil clamp clz cos erf exp floor identity log logical_not negate reciprocal")
@infers("tosa", "rescale reverse rsqrt sigmoid sin table tanh")
def _unary(_cx: Context, _op: Operation, x: Tensor, *_parameters: Tensor) -> Tensor:
    return Tensor(None, x.dims)


@infers("tosa", "select")
def _broadcasting(cx: Context, _op: Operation, *operands: Tensor) -> Tensor:
    cx.check(len({x.rank for x in operands}) == 1, "the operands must have the same rank")
    return Tensor(None, cx.broadcast(*(x.shape for x in operands)))


@infers("tosa", "add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor equal greater greater_equal intdiv")
@infers("tosa", "logical_and logical_left_shift logical_or logical_right_shift logical_xor maximum minimum mul pow sub")
def _binary(cx: Context, op: Operation, x: Tensor, y: Tensor, *_shift: Tensor) -> Tensor:
    return _broadcasting(cx, op, x, y)


@infers("tosa", "reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum")
def _reduce(cx: Context, op: Operation, x: Tensor) -> Tensor:
    return Tensor(None, joining.replaced(x.shape, cx.axis(attribute_of(op, "axis"), x.rank), 1))


@infers("tosa", "argmax")
def _argmax(cx: Context, op: Operation, x: Tensor) -> Tensor:
    return Tensor(None, joining.replaced(x.shape, cx.axis(attribute_of(op, "axis"), x.rank)))


@infers("tosa", "matmul")
def _matmul(cx: Context, _op: Operation, x: Tensor, y: Tensor, *_zero_points: Tensor) -> Tensor:
    return linalg.bmm(cx, x, y)


@infers("tosa", "concat")
def _concat(cx: Context, op: Operation, *xs: Tensor) -> Tensor:
    return joining.concat(cx, *xs, axis=attribute_of(op, "axis"))


@infers("tosa", "transpose")
def _transpose(cx: Context, op: Operation, x: Tensor, perms: Tensor | None = None) -> Tensor:
    return reshaping.transpose(cx, x, perm=attribute_of(op, "perms") if perms is None else tuple(cx.constants(perms)))


@infers("tosa", "const_shape")
def _const_shape(_cx: Context, op: Operation) -> Tensor:
    return _vector(attribute_of(op, "values").get_values())


@infers("tosa", "reshape")
def _reshape(cx: Context, op: Operation, x: Tensor, shape: Tensor | None = None) -> Tensor:
    return reshaping.reshape(cx, x, _vector(attribute_of(op, "new_shape")) if shape is None else shape)


@infers("tosa", "tile")
def _tile(cx: Context, op: Operation, x: Tensor, multiples: Tensor | None = None) -> Tensor:
    return reshaping.tile(cx, x, _vector(attribute_of(op, "multiples")) if multiples is None else multiples)


def _vector(numbers: Sequence[int]) -> Tensor:
    return Tensor("int64", [len(numbers)], numbers)


def _slide(cx: Context, op: Operation, image: Sequence[Dim], kernel: Sequence[Dim]) -> list[Dim]:
    """Return how many positions a window has along each axis. `pad` lists each axis's two amounts together."""
    pads, strides, dilations = attribute_of(op, "pad"), attribute_of(op, "stride"), attribute_of(op, "dilation", (1, 1))
    counts = []
    for axis, (size, taps) in enumerate(zip(image, kernel, strict=True)):
        room = size + pads[2 * axis] + pads[2 * axis + 1] - (taps - 1) * dilations[axis] - 1
        cx.require(ge(room, 0), "the kernel must fit")
        counts.append(room // strides[axis] + 1)
    return counts


@infers("tosa", "max_pool2d avg_pool2d")
def _pool(cx: Context, op: Operation, x: Tensor, *_zero_points: Tensor) -> Tensor:
    batch, *image, channels = cx.shape(x, 4, "the input")
    return Tensor(None, [batch, *_slide(cx, op, image, attribute_of(op, "kernel")), channels])


@infers("tosa", "conv2d")
def _conv(cx: Context, op: Operation, x: Tensor, weight: Tensor, bias: Tensor, *_zero_points: Tensor) -> Tensor:
    batch, *image, channels = cx.shape(x, 4, "the input")
    filters, *kernel, depth = cx.shape(weight, 4, "the weight")
    cx.equal(channels, depth, "input's and weight's channels")
    cx.broadcast_to(bias.shape, [filters])
    return Tensor(None, [batch, *_slide(cx, op, image, kernel), filters])


@infers("tosa", "depthwise_conv2d")
def _depthwise(cx: Context, op: Operation, x: Tensor, weight: Tensor, bias: Tensor, *_zero_points: Tensor) -> Tensor:
    batch, *image, channels = cx.shape(x, 4, "the input")
    *kernel, depth, copies = cx.shape(weight, 4, "the weight")
    filters = cx.equal(channels, depth, "input's and weight's channels") * copies
    cx.broadcast_to(bias.shape, [filters])
    return Tensor(None, [batch, *_slide(cx, op, image, kernel), filters])
