"""Simulated quantisation, whose integers stay in floats. A scale is what the largest integer stands for."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.elementwise import truncated
from symshape.importers.paddle.node import Node, Outputs, translates

_TO_EVEN = 0
_LEAST_SCALE = 1e-30


def _largest(bits: int) -> float:
    return 2.0 ** min(bits - 1, 64) - 1


def _per_channel(node: Node, scales: SSAValue, axis: int) -> SSAValue:
    """Shape a vector of scales so that it lies along an axis of the first input."""
    x = node.input(0)
    later_axes = node.filled_like(node.one("shape_of", x, start=axis + 1), 1)
    return node.one("reshape", scales, node.one("concat", node.shape(node.size(x, axis)), later_axes))


def _quantized(node: Node, scale: SSAValue, least: float, largest: float) -> SSAValue:
    """Rounding halves away from 0 goes with a symmetric range."""
    steps = node.one("div", node.one("mul", node.input(0), largest), node.one("maximum", scale, _LEAST_SCALE))
    if node.integer("round_type", 1) == _TO_EVEN:
        return node.one("clip", node.one("round", steps), least, largest)
    steps = node.one("clip", steps, -largest, largest)
    return truncated(node, node.one("add", steps, node.one("mul", node.one("sign", steps), 0.5)))


def _dequantized(node: Node, x: SSAValue, scale: SSAValue, largest: float) -> SSAValue:
    return node.one("div", node.one("mul", node.one("cast_like", x, scale), scale), largest)


def _simulated(node: Node, scale: SSAValue) -> SSAValue:
    largest = _largest(node.integer("bit_length"))
    steps = _quantized(node, scale, -largest - 1, largest)
    return _dequantized(node, steps, scale, largest) if "dequantize" in node.op_type else steps


@translates("quantize_linear", "dequantize_linear")
def _linear(node: Node) -> Outputs:
    """Paddle does not read the zero point."""
    x = node.input(0)
    if node.flag("only_observer"):
        return x
    axis = node.integer("quant_axis")
    scale = node.one("reshape", node.input(1), []) if axis < 0 else _per_channel(node, node.input(1), axis)
    largest = node.number("qmax", _largest(node.integer("bit_length")))
    if node.op_type == "dequantize_linear":
        return _dequantized(node, x, scale, largest)
    if not node.flag("is_test"):
        node.unknown("in training")
    return _quantized(node, node.one("cast_like", scale, x), node.number("qmin", -largest - 1), largest)


@translates("fake_quantize_abs_max", "fake_quantize_dequantize_abs_max")
def _by_largest(node: Node) -> Outputs:
    node.demand_elements(node.input(0))
    scale = node.one("reduce_max", node.one("abs", node.input(0)))
    return [_simulated(node, scale), node.one("reshape", scale, [1])]


@translates("fake_channel_wise_quantize_abs_max", "fake_channel_wise_quantize_dequantize_abs_max")
def _by_largest_of_channel(node: Node) -> Outputs:
    axis = node.integer("quant_axis")
    node.demand_elements(node.input(0))
    channels = node.one("as_matrix", node.one("move_axis", node.input(0), source=axis, destination=0), axis=1)
    scales = node.one("reduce_max", node.one("abs", channels), [1])
    return [_simulated(node, _per_channel(node, scales, axis)), scales]


@translates("fake_quantize_moving_average_abs_max", "fake_quantize_dequantize_moving_average_abs_max")
@translates("fake_quantize_range_abs_max")
def _by_given_scale(node: Node) -> Outputs:
    if not node.flag("is_test"):
        node.unknown("in training")
    return _simulated(node, node.scalar(1, node.input(0)))


@translates("moving_average_abs_max_scale")
def _observe(node: Node) -> Outputs:
    return node.input(0)


@translates("fake_dequantize_max_abs", "dequantize_abs_max")
def _dequantize(node: Node) -> Outputs:
    x = node.input(0)
    if node.op_type == "dequantize_abs_max":
        x = node.one("cast", x, to="float32")
    return _dequantized(node, x, node.scalar(1, x), node.number("max_range"))


@translates("fake_channel_wise_dequantize_max_abs")
def _dequantize_channels(node: Node) -> Outputs:
    """A second scale is for the whole tensor, and with it the channels are on axis 1."""
    scales = node.input_list(1)
    bits = node.integer_list("quant_bits")
    if node.integer("x_num_col_dims", 1) > 1:
        node.unknown("with x_num_col_dims")
    axis = node.integer("quant_axis") if len(scales) == 1 else 1
    x = _dequantized(node, node.input(0), _per_channel(node, scales[0], axis), _largest(bits[0]))
    return x if len(scales) == 1 else _dequantized(node, x, node.one("reshape", scales[1], []), _largest(bits[1]))


@translates("dequantize_log")
def _dequantize_log(node: Node) -> Outputs:
    """A code's top bit is its sign, and the rest index a table."""
    codes = node.one("cast", node.input(0), to="int64")
    magnitudes = node.one("gather", node.one("flatten", node.input(1)), node.one("mod", codes, 128))
    signed = node.one("where", node.one("less", codes, 0), node.one("neg", magnitudes), magnitudes)
    return node.one("cast", signed, to="float32")
