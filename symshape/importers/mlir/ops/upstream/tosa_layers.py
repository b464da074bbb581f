"""TOSA's products, convolutions, poolings, resizing and Fourier transforms. Images have their channels last."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, translates
from symshape.importers.mlir.ops.upstream.indices import Index, vector
from symshape.importers.mlir.ops.upstream.tosa import centred, parameter, saturated, without_nans
from symshape.ir.dtypes import FLOATS


def _factors(node: Node, zero_points: int, *names: str) -> list[SSAValue]:
    """Return the first two operands in the result's dtype, less the zero points that start at this position."""
    dtype = node.result_dtype()
    return [centred(node, at, parameter(node, zero_points + at, name, dtype), dtype) for at, name in enumerate(names)]


def _biased(node: Node, x: SSAValue, leading: str) -> SSAValue:
    node.add("expect_shapes", x, node.input(2), patterns=[f"result: {leading} filters", "bias: filters|1"])
    return node.one("add", x, centred(node, 2, None, node.result_dtype()))


@translates("tosa.matmul")
def _matmul(node: Node) -> Outputs:
    return node.one("bmm", *_factors(node, 2, "a_zp", "b_zp"))


@translates("tosa.fully_connected")
def _fully_connected(node: Node) -> Outputs:
    return _biased(node, node.one("gemm", *_factors(node, 3, "input_zp", "weight_zp"), transpose_b=True), "_")


def _channels_first(node: Node, x: SSAValue) -> SSAValue:
    return node.one("move_axis", x, source=-1, destination=1)


def _channels_last(node: Node, x: SSAValue) -> SSAValue:
    return node.one("move_axis", x, source=1, destination=-1)


def _geometry(node: Node, kernel: Sequence[Index]) -> dict[str, Sequence[int]]:
    """Demand that the last window ends with the padded image, and return the attributes of the `sym` op."""
    pads = node.integers("pad")
    strides = node.integers("stride")
    dilations = node.integers("dilation", (1,) * len(kernel))
    node.add("expect_shapes", node.input(0), patterns=[f"input:{' _' * (len(kernel) + 2)}"])
    for axis, (taps, stride, dilation) in enumerate(zip(kernel, strides, dilations, strict=True)):
        if stride > 1:
            last = node.one("add", node.size(node.input(0), 1 + axis), pads[2 * axis] + pads[2 * axis + 1] - 1)
            room = node.one("sub", last, node.one("mul", node.one("sub", taps, 1), dilation))
            is_exact = node.one("equal", node.one("mod", room, stride), 0)
            node.add("demand", is_exact, what=f"the stride {stride} must divide the room that the window has to move")
    return {"stride": strides, "dilation": dilations, "padding": pads[::2] + pads[1::2]}


@translates("tosa.conv2d", "tosa.conv3d")
def _conv(node: Node) -> Outputs:
    x, weight = _factors(node, 3, "input_zp", "weight_zp")
    kernel = [node.size(weight, 1 + axis) for axis in range(2 if node.op_type == "tosa.conv2d" else 3)]
    geometry = _geometry(node, kernel)
    return _biased(node, node.one("conv", x, _channels_first(node, weight), channels_last=True, **geometry), "*_")


@translates("tosa.depthwise_conv2d")
def _depthwise(node: Node) -> Outputs:
    x, weight = _factors(node, 3, "input_zp", "weight_zp")
    node.add("expect_shapes", x, weight, patterns=["input: _ _ _ channels", "weight: _ _ channels _"])
    geometry = _geometry(node, [node.size(weight, 0), node.size(weight, 1)])
    declared = [(node.operand_type(at).sizes or [None] * 4)[axis] for at, axis in ((0, 3), (1, 2))]
    if groups := declared[0] or declared[1]:
        filters = node.one("transpose", node.one("flatten", weight, start=2), perm=[2, 0, 1])
        filters = node.one("unsqueeze", filters, [1])
    else:  # `groups` is an attribute, so each filter gets zeros for the other channels
        groups = 1
        positions = node.one("arange", 0, node.size(x, 3), 1)
        is_own = node.one(
            "equal", node.one("unsqueeze", positions, [1, 2, 3, 4]), node.one("unsqueeze", positions, [1, 2])
        )
        spread = node.one("unsqueeze", node.one("transpose", weight, perm=[2, 3, 0, 1]), [2])
        filters = node.one("flatten", node.one("where", is_own, spread, 0), end=1)
    return _biased(node, node.one("conv", x, filters, groups=groups, channels_last=True, **geometry), "*_")


@translates("tosa.transpose_conv2d")
def _transposed_conv(node: Node) -> Outputs:
    x, weight = _factors(node, 3, "input_zp", "weight_zp")
    weight = node.one("transpose", weight, perm=[3, 0, 1, 2])
    result = node.one("conv_transpose", x, weight, stride=node.integers("stride"), channels_last=True)
    top, bottom, left, right = node.integers("out_pad")
    return _biased(node, node.one("pad", result, [0, top, left, 0, 0, bottom, right, 0]), "*_")


def _pooled(node: Node, op: str, x: SSAValue) -> SSAValue:
    kernel = node.integers("kernel")
    geometry = _geometry(node, kernel)
    for axis, taps in enumerate(kernel):
        padded = node.one("add", node.size(x, 1 + axis), sum(geometry["padding"][axis::2]))
        node.add("demand", node.one("greater_equal", padded, taps), what="the kernel must fit")
    return _channels_last(node, node.one(op, _channels_first(node, x), kernel=kernel, **geometry))


@translates("tosa.max_pool2d")
def _max_pool(node: Node) -> Outputs:
    return _pooled(node, "max_pool", without_nans(node, "max"))


@translates("tosa.avg_pool2d")
def _average_pool(node: Node) -> Outputs:
    if node.dtype_of(0) in FLOATS:
        return _pooled(node, "average_pool", node.input(0))
    mean = _pooled(node, "average_pool", centred(node, 0, parameter(node, 1, "input_zp", "float64"), "float64"))
    # Halves go away from 0, and no mean is within a millionth of a half without being one.
    rounded = node.one("cast", node.one("round", node.one("mul", mean, 1 + 2**-40)), to="int64")
    return saturated(node, rounded, parameter(node, 2, "output_zp", "int64"))


@translates("tosa.resize")
def _resize(node: Node) -> Outputs:
    """Along each axis, position `i` is read at `(i * d + offset) / n`. Integers are left multiplied by `n`."""
    scale, offset, border = (
        node.fixed(position, f"its {name}") if node.has(position) else node.integers(name)
        for position, name in enumerate(("scale", "offset", "border"), 1)
    )
    dtype = node.result_dtype()
    x = centred(node, 0, None, dtype)
    node.add("expect_shapes", x, patterns=["input: _ _ _ _"])
    for axis, n, d, shift, extra in zip((1, 2), scale[::2], scale[1::2], offset, border, strict=True):
        last = node.one("sub", node.size(x, axis), 1)
        room = node.one("add", node.one("mul", last, n), extra - shift)
        node.add("demand", node.one("greater_equal", vector(node, [last, room]), 0), what="an image cannot be empty")
        node.add("demand", node.one("equal", node.one("mod", room, d), 0), what=f"{d} must divide the scaled size")
        places = node.one("arange", shift, node.one("add", room, shift + 1), d)
        below = node.one("floor_div", places, n)
        low, high = (
            node.one("gather", x, node.one("clip", node.one("add", below, step), 0, last), axis=axis) for step in (0, 1)
        )
        rest = node.one("unsqueeze", node.one("mod", places, n), range(1, 4 - axis))
        if node.string("mode") == "NEAREST_NEIGHBOR":
            x = node.one("where", node.one("less", node.one("mul", rest, 2), n), low, high)
            continue
        rest = node.one("cast", rest, to=dtype)
        x = node.one("add", node.one("mul", low, node.one("sub", n, rest)), node.one("mul", high, rest))
        if dtype in FLOATS:
            x = node.one("div", x, n)
    return x


@translates("tosa.fft2d", "tosa.rfft2d")
def _fft(node: Node) -> Outputs:
    """The inverse is not scaled, so it is the transform with the real and imaginary parts swapped on both sides."""
    order = -1 if node.flag("inverse") else 1
    node.add("expect_shapes", node.input(0), patterns=["input: _ _ _"])
    parts = node.one("stack", *node.alike()[::order], axis=-1)
    rows = node.one("dft", parts, None, 2, onesided=node.op_type == "tosa.rfft2d")
    spectrum = node.one("dft", rows, None, 1)
    return [node.one("gather", spectrum, part, axis=-1) for part in (0, 1)[::order]]
