"""Attention on a cache, and the operands of fused attention layers."""

from __future__ import annotations

import math

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.attention import attention, by_head, rotary_embedding
from symshape.lowering.kernels.precision import in_working_precision


@implements("split_heads")
def split_heads(x: Array, bias: Array | None = None, *, heads: int) -> Array:
    return by_head(x if bias is None or x.ndim == 4 else x + bias, heads)


@implements("score_bias", fresh=True)
def score_bias(
    query: Array,
    key: Array,
    past_key: Array | None = None,
    padding: Array | None = None,
    bias: Array | None = None,
    *,
    penalty: float = -10000.0,
    causal: bool = False,
    more_forms: bool = False,
) -> Array:
    batch, _, queries, _ = query.shape
    past = 0 if past_key is None else past_key.shape[2]
    keys = xp.arange(past + key.shape[2])
    out = xp.zeros((batch, 1 if bias is None else bias.shape[1], queries, len(keys)), np.float32)
    if padding is not None:
        xp.copyto(out, np.float32(penalty), where=_is_padding(padding, batch, past, queries, keys))
    if bias is not None:
        out += in_working_precision(bias)
    if causal:
        xp.copyto(out[:, :, :-1], -math.inf, where=keys > past + xp.arange(queries - 1)[:, None])
    return out


def _is_padding(padding: Array, batch: int, past: int, queries: int, keys: Array) -> Array:
    if padding.ndim == 1:
        starts = padding[batch:, None, None, None] if len(padding) == 2 * batch else 0
        return xp.asarray((keys >= padding[:batch, None, None, None]) | (keys < starts))
    if padding.ndim == 2:
        return xp.asarray((padding[:, None, None] <= 0) & (padding.shape[1] != 1))
    if padding.ndim == 3:
        return padding[:, None] <= 0
    return padding[:, :, past : past + queries, : len(keys)] <= 0


@implements("cached_attention", host=["last_positions", "total_length"], fresh=True)
def cached_attention(
    query: Array,
    past_key: Array,
    past_value: Array,
    last_positions: Array,
    total_length: Array,
    key: Array | None = None,
    value: Array | None = None,
    cos: Array | None = None,
    sin: Array | None = None,
    positions: Array | None = None,
    bias: Array | None = None,
    sinks: Array | None = None,
    *,
    heads: int,
    key_heads: int,
    scale: float | None = None,
    window: int = -1,
    softcap: float = 0.0,
    interleaved: bool = False,
    causal: bool = True,
    onnxruntime: bool = False,
) -> tuple[Array, Array, Array]:
    """Each item's new tokens end at its last position. A prompt starts at 0, and may be padded past it."""
    batch, _, room, width = past_key.shape
    if key is None or value is None:
        query, key, value = xp.split(query, [heads * width, (heads + key_heads) * width], axis=2)
    steps = query.shape[1]
    total = int(total_length.item())
    y = xp.empty(query.shape, query.dtype)
    keys, values = (xp.zeros((batch, key_heads, max(room, total), width), query.dtype) for _ in range(2))
    for index, last in enumerate(last_positions.ravel().tolist()):
        item = slice(index, index + 1)
        start = 0 if steps == total else last + 1 - steps
        end = start + steps
        kept = end - key.shape[1]
        if start < 0 or kept > room or last >= keys.shape[2]:
            raise ValueError(f"{steps} tokens that end at position {last} do not continue a cache of {room}")
        asking = query[item]
        new_keys = key[item]
        if cos is not None and sin is not None:
            at = xp.asarray([start])
            if positions is not None:  # of which all prompts read only the first, and count on from there
                at = positions[0, :1] if steps == total else positions[item, :steps]
            asking = rotary_embedding(asking, cos, sin, at, heads=heads, interleaved=interleaved)
            if key.shape[1]:
                new_keys = rotary_embedding(new_keys, cos, sin, at, heads=key_heads, interleaved=interleaved)
        seen_up_to = xp.minimum(xp.arange(start, end), last) if causal else xp.full(steps, last)
        behind = seen_up_to[:, None] - xp.arange(end)
        mask = (behind >= 0) & (behind < (window if window > 0 else math.inf))
        if bias is not None:
            mask = xp.where(mask, bias[index % len(bias), :, :, :end], -math.inf)
        y[item], keys[item, :, :end], values[item, :, :end], scores = attention(
            *(asking, new_keys, value[item], mask, past_key[item, :, :kept], past_value[item, :, :kept]),
            heads=heads,
            key_heads=key_heads,
            scale=scale,
            softcap=softcap,
            scores="softmax" if sinks is None else "masked",
        )
        if sinks is not None:
            y[index] *= xp.repeat(_share_beside_sinks(scores[0], sinks).T, width, axis=1).astype(y.dtype)
    return y, keys, values


def _share_beside_sinks(scores: Array, sinks: Array) -> Array:
    """How much of each head's and query's attention the keys get."""
    scores = in_working_precision(scores)
    sinks = in_working_precision(sinks)[:, None]
    peaks = xp.maximum(scores.max(axis=-1), sinks)
    totals = xp.exp(scores - peaks[..., None]).sum(axis=-1)
    return xp.asarray(totals / (totals + xp.exp(sinks - peaks)))
