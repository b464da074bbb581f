"""Attention, and the other layers that language models are built from."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import checked_indices
from symshape.lowering.kernels.precision import in_working_precision


@implements("attention")
def attention(
    query: Array,
    key: Array,
    value: Array,
    mask: Array | None = None,
    past_key: Array | None = None,
    past_value: Array | None = None,
    key_lengths: Array | None = None,
    *,
    heads: int = 0,
    key_heads: int = 0,
    scale: float | None = None,
    causal: bool = False,
    window: Sequence[int] = (-1, -1),
    softcap: float = 0.0,
    scores: str = "softmax",
) -> tuple[Array, Array, Array, Array]:
    """A query that may see no key gives zeros."""
    asking = by_head(query, heads)
    keys = by_head(key, key_heads)
    values = by_head(value, key_heads)
    batch, query_heads, queries, width = asking.shape
    first_position = xp.zeros((), np.int64) if key_lengths is None else key_lengths.reshape(batch, 1, 1, 1) - queries
    if past_key is not None and past_value is not None:
        keys = xp.concatenate([past_key, keys], axis=2)
        values = xp.concatenate([past_value, values], axis=2)
        first_position = xp.asarray(past_key.shape[2])
    groups, count = keys.shape[1:3]
    by_group = (batch, groups, query_heads // groups * queries)

    scaled = in_working_precision(asking) * (1 / math.sqrt(width or 1) if scale is None else scale)
    logits = xp.matmul(scaled.reshape(*by_group, width), in_working_precision(keys).swapaxes(2, 3))
    logits = logits.reshape(batch, query_heads, queries, count)
    shown = logits.copy() if scores == "scaled" else logits
    if softcap:
        logits[...] = softcap * xp.tanh(logits / softcap)
    shown = logits.copy() if scores == "capped" else shown
    if mask is not None:
        logits += _attention_bias(mask, count, logits)
    _hide_keys(logits, first_position, key_lengths, window[0], 0 if causal else window[1])
    shown = logits.copy() if scores == "masked" else shown
    _soften_rows(logits)

    y = xp.matmul(logits.reshape(*by_group, count), values.astype(logits.dtype, copy=False))
    y = y.reshape(batch, query_heads, queries, values.shape[3]).astype(query.dtype, copy=False)
    return y if query.ndim == 4 else _join_heads(y), keys, values, shown.astype(query.dtype, copy=False)


def by_head(x: Array, heads: int) -> Array:
    """`[batch, step, head * feature]` as `[batch, head, step, feature]`, unless it is so already."""
    return x if x.ndim == 4 else x.reshape(*x.shape[:2], heads, x.shape[2] // heads).swapaxes(1, 2)


def _join_heads(x: Array) -> Array:
    batch, heads, steps, width = x.shape
    return x.swapaxes(1, 2).reshape(batch, steps, heads * width)


def _attention_bias(mask: Array, keys: int, like: Array) -> Array:
    """What a mask adds to the scores. The keys past its end are hidden."""
    bias = (xp.where(mask, 0, -math.inf) if mask.dtype == bool else mask).astype(like.dtype, copy=False)
    if mask.ndim == 0 or mask.shape[-1] in (1, keys):
        return bias
    return xp.concatenate([bias, xp.full((*bias.shape[:-1], keys - bias.shape[-1]), -math.inf, like.dtype)], axis=-1)


def _hide_keys(logits: Array, first_position: Array, key_lengths: Array | None, left: int, right: int) -> None:
    """Hide the keys that are padding, or further from a query's position than a limit that is not negative."""
    keys = xp.arange(logits.shape[3])
    if key_lengths is not None:
        xp.copyto(logits, -math.inf, where=keys >= key_lengths.reshape(len(logits), 1, 1, 1))
    for limit, direction in ((left, -1), (right, 1)):
        if limit >= 0:
            ahead = keys - (first_position + xp.arange(logits.shape[2])[:, None])
            xp.copyto(logits, -math.inf, where=direction * ahead > limit)


def _soften_rows(logits: Array) -> None:
    """Softmax in place, which leaves zeros in a row where everything is hidden."""
    if logits.size:
        peaks = logits.max(axis=-1, keepdims=True)
        logits -= xp.where(peaks == -math.inf, 0, peaks)
        totals = xp.exp(logits, out=logits).sum(axis=-1, keepdims=True)
        logits /= xp.where(totals == 0, 1, totals)


@implements("rotary_embedding", indices="positions", fresh=True)
def rotary_embedding(
    x: Array,
    cos: Array,
    sin: Array,
    positions: Array | None = None,
    *,
    heads: int = 0,
    rotated: int = 0,
    interleaved: bool = False,
    onnxruntime: bool = False,
) -> Array:
    source = in_working_precision(x)
    out = source.copy()
    heads = heads or x.shape[-1] // max(2 * cos.shape[-1], 1) or 1
    before = by_head(source, heads)
    after = by_head(out, heads)
    if onnxruntime and rotated and positions is not None:  # which reads a wider table as if its rows were short
        short = (len(cos), rotated // 2)
        cos, sin = (table.ravel()[: math.prod(short)].reshape(short) for table in (cos, sin))
    if positions is not None and positions.ndim < 2:
        positions = positions.reshape(1, 1) + xp.arange(before.shape[2])
    if positions is not None:
        checked_indices(positions, len(cos))
    if not x.size:
        return x.copy()
    cos, sin = (in_working_precision(table if positions is None else table[positions])[:, None] for table in (cos, sin))
    pairs = cos.shape[-1]
    first, second = (
        (slice(0, 2 * pairs, 2), slice(1, 2 * pairs, 2)) if interleaved else (slice(pairs), slice(pairs, 2 * pairs))
    )
    after[..., first] = before[..., first] * cos - before[..., second] * sin
    after[..., second] = before[..., first] * sin + before[..., second] * cos
    return out.astype(x.dtype, copy=False)


@implements("linear_attention")
def linear_attention(
    query: Array,
    key: Array,
    value: Array,
    state: Array | None = None,
    decay: Array | None = None,
    rate: Array | None = None,
    *,
    heads: int,
    key_heads: int,
    value_heads: int = 0,
    scale: float | None = None,
    every_state: bool = False,
) -> list[Array]:
    state_heads = value_heads or key_heads
    result_heads = max(heads, state_heads)

    def repeated(x: Array, own: int, wanted: int) -> Array:
        return xp.repeat(by_head(in_working_precision(x), own), wanted // own, axis=1)

    queries = repeated(query, heads, result_heads)
    keys = repeated(key, key_heads, state_heads)
    values = repeated(value, state_heads, state_heads)
    (batch, _, steps, width) = keys.shape
    value_width = values.shape[3]
    retained = None if decay is None else xp.exp(repeated(decay, state_heads, state_heads))
    rates = None if rate is None else repeated(rate, rate.shape[2], state_heads)
    queries = queries.reshape(batch, state_heads, result_heads // state_heads, steps, width)
    queries *= 1 / math.sqrt(width) if scale is None else scale

    memory = (
        xp.zeros((batch, state_heads, width, value_width), keys.dtype) if state is None else state.astype(keys.dtype)
    )
    state_dtype = query.dtype if state is None else state.dtype
    history = xp.empty((batch, steps if every_state else 0, *memory.shape[1:]), state_dtype)
    y = xp.empty((*queries.shape[:4], value_width), keys.dtype)
    for time in range(steps):
        if retained is not None:
            memory *= retained[:, :, time, :, None]
        written = values[:, :, time, None]
        if rates is not None:
            written = rates[:, :, time, None] * (written - keys[:, :, time, None] @ memory)
        memory += keys[:, :, time, :, None] * written
        y[:, :, :, time] = queries[:, :, :, time] @ memory
        if every_state:
            history[:, time] = memory
    y = _join_heads(y.reshape(batch, result_heads, steps, value_width))
    results = [y.astype(query.dtype, copy=False), memory.astype(state_dtype, copy=False)]
    return [*results, history] if every_state else results


@implements("causal_conv")
def causal_conv(
    x: Array, weight: Array, bias: Array | None = None, state: Array | None = None, *, dilation: int = 1
) -> tuple[Array, Array]:
    (batch, channels, steps) = x.shape
    taps = weight.shape[2]
    past = xp.zeros((batch, channels, (taps - 1) * dilation), x.dtype) if state is None else state
    timeline = xp.concatenate([past, x], axis=2)
    source = in_working_precision(timeline)
    factors = in_working_precision(weight)
    y = xp.zeros(x.shape, source.dtype)
    for tap in range(taps):
        y += factors[:, :, tap] * source[:, :, tap * dilation :][:, :, :steps]
    if bias is not None:
        y += in_working_precision(bias)[:, None]
    return y.astype(x.dtype, copy=False), timeline[:, :, steps:]


@implements("grouped_matmul", indices="choices", fresh=True)
def grouped_matmul(
    x: Array, weights: Array, choices: Array, bias: Array | None = None, *, transpose: bool = False
) -> Array:
    """One product for each group that is chosen, over all the rows that chose it."""
    matrices = weights.swapaxes(1, 2) if transpose else weights
    out = xp.empty((*choices.shape, matrices.shape[2]), x.dtype)
    for group in xp.unique(choices).tolist():
        if not 0 <= group < len(matrices):
            raise IndexError(f"grouped_matmul has {len(matrices)} groups, so none is numbered {group}")
        rows, slots = xp.nonzero(choices == group)
        product = in_working_precision(x[rows]) @ in_working_precision(matrices[group])
        out[rows, slots] = product if bias is None else product + in_working_precision(bias[group])
    return out
