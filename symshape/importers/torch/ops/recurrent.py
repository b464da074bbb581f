"""Recurrent layers and their cells."""

from collections.abc import Sequence
from typing import Any

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Value
from symshape.importers.torch.ops.activations import drop
from symshape.importers.torch.schemas import aten

_LAYERS: dict[str, tuple[str, tuple[int, ...], dict[str, Any]]] = {
    "lstm": ("lstm", (0, 3, 1, 2), {}),
    "gru": ("gru", (1, 0, 2), {"linear_before_reset": True}),
    "rnn_tanh": ("rnn", (0,), {}),
    "rnn_relu": ("rnn", (0,), {"activations": ("Relu", "Relu")}),
}
"""The `sym` op, where ATen has each of that op's gates, and its attributes."""


def _layer(node: Node, x: Value, states: Sequence[Value], sides: Sequence[Sequence[Value | None]]) -> Sequence[Value]:
    """Run over `[step, batch, feature]`. Each side has two weights, and two biases or None."""
    op, order, attributes = _LAYERS[node.op_type.partition(".")[0].removesuffix("_cell")]

    def reordered(parameter: Value) -> Value:
        gates = node.add("split", parameter, parts=len(order))
        return node.one("concat", *(gates[gate] for gate in order))

    def stacked(position: int) -> Value | None:
        given = [side[position] for side in sides]
        return node.one("stack", *(reordered(one) for one in given if one)) if all(given) else None

    inputs, recurrence, *biases = map(stacked, range(4))
    if any(biases) and not all(biases):
        node.unknown("with one of its two biases")
    bias = node.one("concat", *biases, axis=1) if all(biases) else None
    direction = "bidirectional" if len(sides) == 2 else "forward"
    outputs, *last = node.add(op, x, inputs, recurrence, bias, None, *states, direction=direction, **attributes)
    return [node.one("flatten", node.one("transpose", outputs, perm=(0, 2, 1, 3)), start=2), *last]


@aten(*(f"{kind}.input" for kind in _LAYERS))
def _recurrent(
    node: Node,
    x: Value,
    initial: Value | Sequence[Value],
    parameters: Sequence[Value],
    has_biases: bool,
    layers: int,
    dropout: float,
    training: bool,
    bidirectional: bool,
    batch_first: bool,
) -> Outputs:
    width = 4 if has_biases else 2
    count = 2 if bidirectional else 1
    if len(parameters) != layers * count * width:
        node.unknown("with projections")
    sides = [[*parameters[start : start + width], None, None] for start in range(0, len(parameters), width)]
    states = [
        node.add("split", state, parts=layers) for state in ([initial] if isinstance(initial, Value) else initial)
    ]
    if batch_first:
        x = node.one("transpose", x, perm=(1, 0, 2))
    node.require_filled(node.size(x, 0), "a sequence")
    finals = []
    for layer in range(layers):
        if layer and training and dropout:
            x, _ = drop(node, x, dropout)
        x, *last = _layer(node, x, [state[layer] for state in states], sides[layer * count : (layer + 1) * count])
        finals.append(last)
    if batch_first:
        x = node.one("transpose", x, perm=(1, 0, 2))
    return [x, *(node.one("concat", *state) for state in zip(*finals, strict=True))]


@aten(*(f"{kind}_cell" for kind in _LAYERS))
def _cell(
    node: Node,
    x: Value,
    initial: Value | Sequence[Value],
    w_ih: Value,
    w_hh: Value,
    b_ih: Value | None = None,
    b_hh: Value | None = None,
) -> Outputs:
    given = [initial] if isinstance(initial, Value) else initial
    step, *states = (node.one("unsqueeze", operand, [0]) for operand in (x, *given))
    _, *last = _layer(node, step, states, [[w_ih, w_hh, b_ih, b_hh]])
    return [node.one("squeeze", state, [0]) for state in last]
