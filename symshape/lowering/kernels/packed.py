"""Layers on packed batches, whose sequences lie one after another along an axis of tokens."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("locate_tokens", host=["offsets"], fresh=True)
def locate_tokens(x: Array, offsets: Array, *, shortest: int = 0) -> tuple[Array, Array]:
    lengths = _sequence_lengths(offsets, len(x), shortest)
    sequences = np.repeat(np.arange(len(lengths)), lengths)
    return xp.asarray(sequences), xp.asarray(np.arange(len(x)) - offsets[sequences])


def _sequence_lengths(offsets: Array, tokens: int, shortest: int) -> Array:
    lengths = np.diff(offsets)
    if offsets[0] != 0 or offsets[-1] != tokens or (lengths < shortest).any():
        raise ValueError(f"the offsets {offsets} do not cut {tokens} tokens into sequences of {shortest} or more")
    return lengths


@implements("gated_delta_net", host=["offsets", "captured"], fresh=True)
def gated_delta_net(
    query: Array,
    key: Array | None = None,
    value: Array | None = None,
    offsets: Array | None = None,
    decay: Array | None = None,
    rate: Array | None = None,
    state: Array | None = None,
    log_slopes: Array | None = None,
    decay_bias: Array | None = None,
    captured: Array | None = None,
    *,
    scale: float | None = None,
    gate: str = "none",
    least_decay: float = -5.0,
    epsilon: float | None = None,
    capacity: int = 0,
) -> tuple[Array, Array, Array]:
    token_axes = query.shape[: -1 if value is None else -2]
    tokens = math.prod(token_axes)
    queries, keys, values = _by_token(query, key, value, state)
    heads, width = keys.shape[1:]
    value_heads, value_width = values.shape[1:]
    if epsilon is not None:
        queries = queries / xp.sqrt((queries * queries).sum(axis=-1, keepdims=True) + epsilon)
        keys = keys / xp.sqrt((keys * keys).sum(axis=-1, keepdims=True) + epsilon)
    queries = queries * (1 / math.sqrt(width) if scale is None else scale)
    retained = xp.ones((tokens, value_heads, 1), np.float32)
    if decay is not None:
        logarithms = decay.astype(np.float32).reshape(tokens, value_heads, -1)
        if log_slopes is not None and decay_bias is not None:
            logarithms = _gated(logarithms + decay_bias.reshape(value_heads, -1), log_slopes, gate, least_decay)
        retained = xp.exp(logarithms)
    rates = None if rate is None else rate.astype(np.float32).reshape(tokens, value_heads, 1)

    if offsets is None:
        batch = token_axes[0] if state is None else len(state)
        offsets = np.arange(batch + 1) * (tokens // batch)
    batch = len(_sequence_lengths(offsets, tokens, 0))
    final = xp.zeros((batch, value_heads, value_width, width), np.float32)
    if state is not None:
        final[...] = state
    y = xp.empty(values.shape, query.dtype)
    changes = xp.empty(values.shape, np.float32)
    records = [xp.zeros((batch, capacity, x[0].size), np.float32) for x in (retained, keys, changes)]
    key_head = xp.arange(value_heads) * heads // value_heads
    for sequence, (start, end) in enumerate(pairwise(offsets.tolist())):
        memory = final[sequence]
        for token in range(start, end):
            memory *= retained[token, :, None]
            changes[token] = values[token]
            if rates is not None:
                changes[token] -= (memory @ keys[token][key_head, :, None])[..., 0]
                changes[token] *= rates[token]
            memory += changes[token, :, :, None] * keys[token][key_head, None]
            y[token] = (memory @ queries[token][key_head, :, None])[..., 0]
        count = 0 if captured is None else max(min(int(captured[sequence]), capacity, end - start), 0)
        for record, x in zip(records, (retained, keys, changes), strict=True):
            record[sequence, :count] = x.reshape(tokens, -1)[start : start + count]
    joined = xp.concatenate([record.reshape(batch, capacity * record.shape[2]) for record in records], axis=1)
    return y.reshape(*token_axes, value_heads, value_width), final, joined


def _by_token(query: Array, key: Array | None, value: Array | None, state: Array | None) -> list[Array]:
    """Return the queries, the keys and the values as `[token, head, feature]`."""
    if key is not None and value is not None:
        return [x.astype(np.float32).reshape(-1, *x.shape[-2:]) for x in (query, key, value)]
    assert state is not None
    _, value_heads, value_width, width = state.shape
    packed = query.astype(np.float32).reshape(-1, query.shape[-1])
    each = (packed.shape[1] - value_heads * value_width) // 2
    parts = xp.split(packed, [each, 2 * each], axis=1)
    return [x.reshape(len(packed), -1, size) for x, size in zip(parts, (width, width, value_width), strict=True)]


def _gated(x: Array, log_slopes: Array, gate: str, least_decay: float) -> Array:
    slopes = xp.exp(log_slopes)[:, None]
    if gate == "softplus":
        return xp.asarray(-slopes * xp.logaddexp(x, 0))
    return xp.asarray(least_decay * xp.exp(-xp.logaddexp(-slopes * x, 0)))
