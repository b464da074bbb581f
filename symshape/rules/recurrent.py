"""Recurrent layers, with ONNX's operands."""

from collections.abc import Sequence
from typing import Any, Literal

from symshape.dims import Dim
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.support.demands import require_between
from symshape.rules.support.expectations import expect_shape

Direction = Literal["forward", "reverse", "bidirectional"]

_ACTIVATIONS = frozenset({
    "affine", "elu", "hardsigmoid", "leakyrelu", "relu", "scaledtanh", "sigmoid", "softplus", "softsign", "tanh",
    "thresholdedrelu",
})  # fmt: skip


@op(keeps_dtype=True)
def rnn(
    cx: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    initial_h: Tensor | None = None,
    *,
    direction: Direction = "forward",
    batch_first: bool = False,
    activations: tuple[str, ...] = (),
    alphas: tuple[float, ...] = (),
    betas: tuple[float, ...] = (),
    clip: float | None = None,
) -> tuple[Tensor, Tensor]:
    """A plain recurrent layer: every hidden state, and the last."""
    # ONNX's default names two activations even for one direction.
    _check_activations(cx, activations[: _sides(direction)], _sides(direction))
    return _layer(cx, x, w, r, bias, lengths, [initial_h], 1, direction, batch_first)


@op(keeps_dtype=True)
def gru(
    cx: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    initial_h: Tensor | None = None,
    *,
    direction: Direction = "forward",
    batch_first: bool = False,
    activations: tuple[str, ...] = (),
    alphas: tuple[float, ...] = (),
    betas: tuple[float, ...] = (),
    clip: float | None = None,
    linear_before_reset: bool = False,
) -> tuple[Tensor, Tensor]:
    """A layer of gated recurrent units: every hidden state, and the last."""
    _check_activations(cx, activations, 2 * _sides(direction))
    return _layer(cx, x, w, r, bias, lengths, [initial_h], 3, direction, batch_first)


@op(keeps_dtype=True)
def lstm(
    cx: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    initial_h: Tensor | None = None,
    initial_c: Tensor | None = None,
    peepholes: Tensor | None = None,
    *,
    direction: Direction = "forward",
    batch_first: bool = False,
    activations: tuple[str, ...] = (),
    alphas: tuple[float, ...] = (),
    betas: tuple[float, ...] = (),
    clip: float | None = None,
    input_forget: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """A long short-term memory layer: every hidden state, the last, and the last cell state."""
    _check_activations(cx, activations, 3 * _sides(direction))
    cx.dtype(x, peepholes)
    outputs, state = _layer(cx, x, w, r, bias, lengths, [initial_h, initial_c], 4, direction, batch_first)
    expect_shape(cx, peepholes, (_sides(direction), 3 * state.shape[2]), "the peepholes")
    return outputs, state, state


def _sides(direction: Direction) -> int:
    return 2 if direction == "bidirectional" else 1


def _check_activations(cx: Context, names: Sequence[str], count: int) -> None:
    cx.check(len(names) in (0, count), f"it needs {count} activations, not {len(names)}")
    for name in names:
        cx.check(name.lower() in _ACTIVATIONS, f"there is no activation {name!r}")


def _layer(
    cx: Context,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None,
    lengths: Tensor | None,
    initial_states: Sequence[Tensor | None],
    gates: int,
    direction: Direction,
    batch_first: bool,
) -> tuple[Tensor, Tensor]:
    """Return the types of all hidden states, and of one state."""
    dtype = cx.dtype(x, w, r, bias, *initial_states, among=FLOATS)
    sides = _sides(direction)
    cx.dtype(lengths, among=INDICES)
    first, second, features = cx.shape(x, 3, "the input")
    batch, steps = (first, second) if batch_first else (second, first)
    hidden = cx.shape(r, 3, "the recurrence weights")[2]
    expect_shape(cx, r, (sides, gates * hidden, hidden), "the recurrence weights")
    expect_shape(cx, w, (sides, gates * hidden, features), "the input weights")
    expect_shape(cx, bias, (sides, 2 * gates * hidden), "the bias")
    expect_shape(cx, lengths, (batch,), "the lengths")
    require_between(cx, lengths, 0, steps, "the lengths")
    state = (batch, sides, hidden) if batch_first else (sides, batch, hidden)
    for initial in initial_states:
        expect_shape(cx, initial, state, "an initial state")
    return Tensor(dtype, (batch, steps, sides, hidden) if batch_first else (steps, *state)), Tensor(dtype, state)


@rnn.macs
@gru.macs
@lstm.macs
def _macs(_results: Any, x: Tensor, w: Tensor, r: Tensor, *_operands: Any, **_attributes: Any) -> Dim:
    return x.shape[0] * x.shape[1] * (w.count + r.count)
