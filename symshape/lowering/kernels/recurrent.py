"""Recurrent layers with ONNX's operands. A layer is a cell, which one driver steps through time in each direction."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision


class RecurrentDirection(NamedTuple):
    """What a cell needs of one direction. `recurrence` is `[hidden, gates * hidden]`."""

    number: int
    recurrence: Array
    recurrence_bias: Array
    activations: Sequence[Callable[[Array], Array]]


@implements("rnn")
def rnn(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    initial_h: Array | None = None,
    *,
    direction: str = "forward",
    batch_first: bool = False,
    activations: Sequence[str] = (),
    alphas: Sequence[float] = (),
    betas: Sequence[float] = (),
    clip: float | None = None,
) -> tuple[Array, ...]:
    """Every hidden state, and the last."""

    def cell(side: RecurrentDirection, inputs: Array, h: Array) -> tuple[Array]:
        (activate,) = side.activations
        return (activate(_clip_gate(inputs + h @ side.recurrence + side.recurrence_bias, clip)),)

    # ONNX's default names two activations even for one direction.
    functions = _bind_activations(activations[: len(w)] or ("tanh",) * len(w), alphas, betas)
    return _run_recurrence(cell, x, w, r, bias, lengths, [initial_h], functions, direction, batch_first)


@implements("gru")
def gru(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    initial_h: Array | None = None,
    *,
    direction: str = "forward",
    batch_first: bool = False,
    activations: Sequence[str] = (),
    alphas: Sequence[float] = (),
    betas: Sequence[float] = (),
    clip: float | None = None,
    linear_before_reset: bool = False,
) -> tuple[Array, ...]:
    """Every hidden state, and the last. The gates come as update, reset, candidate."""
    hidden = r.shape[2]
    gates = slice(2 * hidden)
    rest = slice(2 * hidden, None)

    def cell(side: RecurrentDirection, inputs: Array, h: Array) -> tuple[Array]:
        gate, activate = side.activations

        def recur(state: Array, part: slice) -> Array:
            return xp.asarray(state @ side.recurrence[:, part] + side.recurrence_bias[part])

        opened = gate(_clip_gate(inputs[:, gates] + recur(h, gates), clip))
        update = opened[:, :hidden]
        reset = opened[:, hidden:]
        recalled = reset * recur(h, rest) if linear_before_reset else recur(reset * h, rest)
        candidate = activate(_clip_gate(inputs[:, rest] + recalled, clip))
        return (candidate + update * (h - candidate),)

    functions = _bind_activations(activations or ("sigmoid", "tanh") * len(w), alphas, betas)
    return _run_recurrence(cell, x, w, r, bias, lengths, [initial_h], functions, direction, batch_first)


@implements("lstm")
def lstm(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    initial_h: Array | None = None,
    initial_c: Array | None = None,
    peepholes: Array | None = None,
    *,
    direction: str = "forward",
    batch_first: bool = False,
    activations: Sequence[str] = (),
    alphas: Sequence[float] = (),
    betas: Sequence[float] = (),
    clip: float | None = None,
    input_forget: bool = False,
) -> tuple[Array, ...]:
    """Every hidden state, the last, and the last cell state. The gates come as input, output, forget, candidate."""
    hidden = r.shape[2]
    peeks = None if peepholes is None else in_working_precision(peepholes).reshape(len(w), 3, hidden)
    input_gate, output_gate, forget_gate, candidate = range(4)

    def cell(side: RecurrentDirection, inputs: Array, h: Array, c: Array) -> tuple[Array, Array]:
        gate, activate, squash = side.activations
        sums = (inputs + h @ side.recurrence + side.recurrence_bias).reshape(len(h), 4, hidden)

        def opening(which: int, memory: Array) -> Array:
            total = sums[:, which] if peeks is None else sums[:, which] + peeks[side.number, which] * memory
            return gate(_clip_gate(total, clip))

        written = opening(input_gate, c)
        kept = 1 - written if input_forget else opening(forget_gate, c)
        c = kept * c + written * activate(_clip_gate(sums[:, candidate], clip))
        return opening(output_gate, c) * squash(c), c

    def plain_cell(side: RecurrentDirection, inputs: Array, h: Array, c: Array) -> tuple[Array, Array]:
        """A step's time goes to NumPy's calls, so the three gates open together."""
        gate, activate, squash = side.activations
        sums = h @ side.recurrence
        sums += inputs
        sums += side.recurrence_bias
        sums = _clip_gate(sums, clip).reshape(len(h), 4, hidden)
        opened = gate(sums[:, :candidate])
        c = opened[:, forget_gate] * c
        c += opened[:, input_gate] * activate(sums[:, candidate])
        return opened[:, output_gate] * squash(c), c

    step = plain_cell if peeks is None and not input_forget else cell
    functions = _bind_activations(activations or ("sigmoid", "tanh", "tanh") * len(w), alphas, betas)
    return _run_recurrence(step, x, w, r, bias, lengths, [initial_h, initial_c], functions, direction, batch_first)


def _run_recurrence(
    cell: Callable[..., Sequence[Array]],
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None,
    lengths: Array | None,
    initial_states: Sequence[Array | None],
    activations: Sequence[Callable[[Array], Array]],
    direction: str,
    batch_first: bool,
) -> tuple[Array, ...]:
    """Every hidden state, then the last of each state. Past a sequence's end states hold still, and outputs are 0."""
    backwards = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}[direction]
    if len(w) != len(backwards):
        raise ValueError(f"a {direction} layer needs weights for {len(backwards)} direction(s), not {len(w)}")

    def batch_second(array: Array) -> Array:
        return array.swapaxes(0, 1) if batch_first else array

    sequence = batch_second(in_working_precision(x))
    (steps, batch, features) = sequence.shape
    (sides, width, hidden) = r.shape
    rows = sequence.reshape(steps * batch, features)
    biases = xp.zeros((sides, 2 * width), rows.dtype) if bias is None else in_working_precision(bias)
    states = [
        xp.zeros((sides, batch, hidden), rows.dtype) if state is None else batch_second(state).astype(rows.dtype)
        for state in initial_states
    ]
    running = None if lengths is None else xp.arange(steps)[:, None, None] < lengths[:, None]
    y = xp.empty((steps, sides, batch, hidden), rows.dtype)

    share = len(activations) // sides
    for number, backward in enumerate(backwards):
        recurrence = xp.ascontiguousarray(in_working_precision(r[number]).T)
        side = RecurrentDirection(number, recurrence, biases[number, width:], activations[number * share :][:share])
        inputs = (rows @ in_working_precision(w[number]).T).reshape(steps, batch, width)
        inputs += biases[number, :width]
        current: Sequence[Array] = [state[number] for state in states]
        for time in reversed(range(steps)) if backward else range(steps):
            stepped = cell(side, inputs[time], *current)
            if running is None:
                y[time, number] = stepped[0]
                current = stepped
            else:
                y[time, number] = xp.where(running[time], stepped[0], 0)
                current = [xp.where(running[time], new, old) for new, old in zip(stepped, current, strict=True)]
        for state, last in zip(states, current, strict=True):
            state[number] = last

    outputs = (xp.moveaxis(y, 2, 0) if batch_first else y, *map(batch_second, states))
    return tuple(xp.ascontiguousarray(output, dtype=x.dtype) for output in outputs)


def _clip_gate(x: Array, clip: float | None) -> Array:
    return x if clip is None else xp.clip(x, -clip, clip)


def _bind_activations(
    names: Sequence[str], alphas: Sequence[float], betas: Sequence[float]
) -> list[Callable[[Array], Array]]:
    """Only an activation that has an alpha or a beta consumes one, and it has a default for when they run out."""
    known: dict[str, tuple[Callable[..., Array], dict[str, float]]] = {
        "relu": (lambda x: xp.maximum(x, 0), {}),
        "tanh": (xp.tanh, {}),
        "sigmoid": (lambda x: 0.5 + 0.5 * xp.tanh(0.5 * x), {}),
        "softsign": (lambda x: x / (1 + xp.abs(x)), {}),
        "softplus": (lambda x: xp.logaddexp(x, 0), {}),
        "affine": (lambda x, alpha, beta: alpha * x + beta, {"alpha": 1.0, "beta": 0.0}),
        "scaledtanh": (lambda x, alpha, beta: alpha * xp.tanh(beta * x), {"alpha": 1.0, "beta": 1.0}),
        "hardsigmoid": (lambda x, alpha, beta: xp.clip(alpha * x + beta, 0, 1), {"alpha": 0.2, "beta": 0.5}),
        "leakyrelu": (lambda x, alpha: xp.where(x < 0, alpha * x, x), {"alpha": 0.01}),
        "thresholdedrelu": (lambda x, alpha: xp.where(x > alpha, x, 0), {"alpha": 1.0}),
        "elu": (lambda x, alpha: xp.where(x < 0, alpha * xp.expm1(xp.minimum(x, 0)), x), {"alpha": 1.0}),
    }
    given = {"alpha": iter(alphas), "beta": iter(betas)}
    bound: list[Callable[[Array], Array]] = []
    for name in names:
        if name.lower() not in known:
            raise ValueError(f"a recurrent layer has no activation {name!r}")
        function, defaults = known[name.lower()]
        parameters = {key: next(given[key], default) for key, default in defaults.items()}
        bound.append(functools.partial(function, **parameters))
    return bound
