"""An LSTM with quantised weights, which rounds its input to 8 bits once, and its hidden state at every step."""

from typing import Any

from xdsl.ir import SSAValue

from symshape.importers.onnx.composing import choice, demand, expect, sizes
from symshape.importers.onnx.node import MICROSOFT, Node, Outputs, translates
from symshape.importers.onnx.ops.control_flow import repeat

_RUNS_BACKWARD = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}
_WITH_BETA = {"affine", "hardsigmoid", "scaledtanh"}
_WITH_ALPHA = _WITH_BETA | {"elu", "leakyrelu", "thresholdedrelu"}


def _rounded(node: Node, x: SSAValue) -> SSAValue:
    return node.one("dequantize", *node.add("dynamic_quantize", x))


def _weight(node: Node, position: int, scale_position: int) -> SSAValue:
    """Return a weight as `sym.lstm` takes it. A direction has one scale and zero point, or one for each column."""
    codes = node.input(position)

    def per_column(at: int) -> SSAValue:
        parameter = node.input(at)
        expect(node, {"scale or zero point: *_ _": parameter})
        demand(node, node.size(parameter, 0), "equal", node.size(codes, 0), "each direction must have its scales")
        columns = node.one("shape_of", parameter, start=1)
        demand(node, columns, "equal", node.size(codes, 2), "a matrix of scales must have one for each column")
        return node.one("reshape", node.one("cast", parameter, to="float32"), sizes(node, node.size(codes, 0), 1, -1))

    scale, zero = map(per_column, (scale_position, scale_position + 1))
    steps = node.one("sub", node.one("cast", codes, to="float32"), zero)
    return node.one("transpose_matrices", node.one("mul", steps, scale))


def _cell_attributes(node: Node, side: int) -> dict[str, Any]:
    """The first direction's activations use up as many alphas and betas as they have."""
    names = node.strings("activations", ())
    earlier = [name.lower() for name in names[: 3 * side]]
    return {
        "activations": names[3 * side :][:3],
        "alphas": node.numbers("activation_alpha", ())[sum(name in _WITH_ALPHA for name in earlier) :],
        "betas": node.numbers("activation_beta", ())[sum(name in _WITH_BETA for name in earlier) :],
        "clip": node.number("clip", None),
        "input_forget": node.flag("input_forget"),
    }


def _one_direction(
    node: Node, side: int, x: SSAValue, weights: list[SSAValue], is_running: SSAValue
) -> tuple[SSAValue, SSAValue, SSAValue]:
    """Step forward through `x`. `is_running` says, by step and item, whether the sequence reaches so far."""

    def own(for_all: SSAValue) -> SSAValue:
        return node.one("slice", for_all, [side], [side + 1])

    w, r = map(own, weights)
    bias, first_h, first_c, peepholes = (given and own(given) for given in map(node.optional, (3, 5, 6, 7)))
    zeros = node.one("full", sizes(node, 1, node.size(x, 1), node.size(r, 2)), node.constant_like(0, x))

    def step(time: SSAValue, y: SSAValue, h: SSAValue, c: SSAValue) -> list[SSAValue]:
        """`y` is the last output, which is 0 past a sequence's end. `h` holds still there."""
        x_now = node.one("unsqueeze", node.one("gather", x, time), [0])
        operands = (x_now, w, r, bias, None, _rounded(node, y), c, peepholes)
        _, new_h, new_c = node.add("lstm", *operands, **_cell_attributes(node, side))
        runs = node.one("gather", is_running, time)
        y = node.one("where", runs, new_h, 0)
        return [y, node.one("where", runs, new_h, h), node.one("where", runs, new_c, c), y]

    _, h, c, ys = repeat(node, node.size(x, 0), [first_h or zeros, zeros, first_c or zeros], step)
    has_run = node.one("reduce_any", is_running, [0])
    return ys, h, node.one("where", has_run, c, 0)


@translates("DynamicQuantizeLSTM", domain=MICROSOFT)
def dynamic_quantize_lstm(node: Node) -> Outputs:
    directions = choice(node, "direction", "forward", _RUNS_BACKWARD)
    sides = len(directions)
    hidden = node.integer("hidden_size")
    patterns = (
        "input: _ batch features",
        f"input weights: {sides} features {4 * hidden}",
        f"recurrence weights: {sides} {hidden} {4 * hidden}",
        f"bias: {sides} {8 * hidden}",
        "lengths: batch",
        f"initial hidden state: {sides} batch {hidden}",
        f"initial cell state: {sides} batch {hidden}",
        f"peepholes: {sides} {3 * hidden}",
    )
    expect(node, dict(zip(patterns, node.tensors(), strict=False)))
    x = node.input(0)
    steps = node.size(x, 0)
    lengths = node.optional(4) or node.one("full", sizes(node, node.size(x, 1)), steps)
    times = node.one("unsqueeze", node.one("arange", 0, steps, 1), [1])
    is_running = node.one("unsqueeze", node.one("less", times, node.one("cast", lengths, to="int64")), [2])
    # The steps that no sequence reaches do not count toward the input's range.
    is_reached = node.one("reduce_any", is_running, [1], keepdims=True)
    x = _rounded(node, node.one("where", is_reached, x, 0))
    reversed_x = node.one("reverse_sequence", x, lengths)  # which also demands that the lengths fit
    weights = [_weight(node, 1, 8), _weight(node, 2, 10)]

    results = []
    for side, is_backward in enumerate(directions):
        ys, h, c = _one_direction(node, side, reversed_x if is_backward else x, weights, is_running)
        if is_backward:
            ys = node.one("reverse_sequence", ys, lengths, batch_axis=2)
        results.append((ys, h, c))
    return [node.one("concat", *parts, axis=-3) for parts in zip(*results, strict=True)]
