"""Paddle's `rnn` op, which is a whole stack of layers, as one op for each layer."""

from __future__ import annotations

from typing import Any, NamedTuple

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.paddle.node import Node, Outputs, translates


class _Cell(NamedTuple):
    op: str
    gates: tuple[int, ...]
    """Where Paddle keeps each of the op's gates."""
    attributes: dict[str, Any]


_CELLS = {
    "LSTM": _Cell("lstm", (0, 3, 1, 2), {}),
    "GRU": _Cell("gru", (1, 0, 2), {"linear_before_reset": True}),
    "RNN_TANH": _Cell("rnn", (0,), {}),
    "RNN_RELU": _Cell("rnn", (0,), {"activations": ("relu", "relu")}),
}


@translates("rnn")
def _rnn(node: Node) -> Outputs:
    """The weights are listed by layer and direction: first all pairs of matrices, then all pairs of biases."""
    if node.number("dropout_prob", 0.0) and not node.flag("is_test"):
        node.unknown("with dropout in training")
    cell = _CELLS[node.string("mode")]
    weights = node.input_list(2)
    layers = node.integer("num_layers")
    sides = 1 + node.flag("is_bidirec")
    if layers < 1 or len(weights) != 4 * layers * sides:
        raise InputError(f"{layers} layers in {sides} directions cannot have {len(weights)} weights")
    matrices = weights[: len(weights) // 2]
    biases = weights[len(weights) // 2 :]

    def stacked(parts: list[SSAValue]) -> SSAValue:
        """Stack the directions' weights, each with its gates in our order."""
        reordered = []
        for part in parts:
            gates = node.add("split", part, parts=len(cell.gates))
            reordered.append(node.one("concat", *(gates[place] for place in cell.gates)))
        return node.one("stack", *reordered)

    x = node.input(0)
    last_states = []
    direction = "bidirectional" if sides == 2 else "forward"
    for first in range(0, layers * sides, sides):
        own = slice(2 * first, 2 * (first + sides))
        w = stacked(matrices[own][::2])
        r = stacked(matrices[own][1::2])
        bias = node.one("concat", stacked(biases[own][::2]), stacked(biases[own][1::2]), axis=1)
        initial = [node.one("slice", state, [first], [first + sides]) for state in node.input_list(1)]
        operands = (x, w, r, bias, node.optional(3), *initial)
        steps, *last = node.add(cell.op, *operands, direction=direction, **cell.attributes)
        x = node.one("flatten", node.one("transpose", steps, perm=(0, 2, 1, 3)), start=2)
        last_states.append(last)
    return [x, None, [node.one("concat", *states) for states in zip(*last_states, strict=True)]]
