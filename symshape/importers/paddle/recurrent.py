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
    cell, weights = _CELLS[node.string("mode")], node.input_list(2)
    layers, sides = node.integer("num_layers"), 1 + node.flag("is_bidirec")
    if layers < 1 or len(weights) != 4 * layers * sides:
        raise InputError(f"{layers} layers in {sides} directions cannot have {len(weights)} weights")
    matrices, biases = weights[: len(weights) // 2], weights[len(weights) // 2 :]

    def stacked(parts: list[SSAValue]) -> SSAValue:
        gates = [node.add("split", part, parts=len(cell.gates)) for part in parts]
        return node.one("stack", *(node.one("concat", *(own[gate] for gate in cell.gates)) for own in gates))

    x, last_states = node.input(0), []
    direction = "bidirectional" if sides == 2 else "forward"
    for first in range(0, layers * sides, sides):
        own = slice(2 * first, 2 * (first + sides))
        w, r = stacked(matrices[own][::2]), stacked(matrices[own][1::2])
        bias = node.one("concat", stacked(biases[own][::2]), stacked(biases[own][1::2]), axis=1)
        initial = [node.one("slice", state, [first], [first + sides]) for state in node.input_list(1)]
        operands = (x, w, r, bias, node.optional(3), *initial)
        steps, *last = node.add(cell.op, *operands, direction=direction, **cell.attributes)
        x = node.one("flatten", node.one("transpose", steps, perm=(0, 2, 1, 3)), start=2)
        last_states.append(last)
    return [x, None, [node.one("concat", *states) for states in zip(*last_states, strict=True)]]
