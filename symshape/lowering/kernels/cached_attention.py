"""Attention on a cache of keys and values that may have spare room, hold codes, or keep only a window."""

from __future__ import annotations

import math

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.attention import attention, by_head, rotary_embedding
from symshape.lowering.kernels.precision import in_working_precision


@implements("cached_attention", host=["last_positions", "total_length", "query_lengths"], fresh=True)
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
    key_scale: Array | None = None,
    value_scale: Array | None = None,
    query_lengths: Array | None = None,
    *,
    heads: int,
    key_heads: int,
    scale: float | None = None,
    window: int = -1,
    softcap: float = 0.0,
    rotate: bool = True,
    interleaved: bool = False,
    causal: bool = True,
    sliding: bool = False,
    bits: int = 0,
    scores: str = "none",
    onnxruntime: bool = False,
) -> list[Array]:
    """Each item's new tokens end at its last position. A prompt starts at 0, and may be padded past it."""
    if key is None or value is None:
        width = query.shape[2] // (heads + 2 * key_heads)
        query, key, value = xp.split(query, [heads * width, (heads + key_heads) * width], axis=2)
    batch, steps, _ = query.shape
    room, stored = past_key.shape[2:]
    total = int(total_length.item())
    is_prompt = steps == total and query_lengths is None
    reach = window if window > 0 or (window == 0 and onnxruntime) else math.inf
    length = room if sliding else max(room, total)
    y = xp.zeros(query.shape, query.dtype)
    present_key = xp.zeros((batch, key_heads, length, stored), past_key.dtype)
    present_value = xp.zeros_like(present_key)
    shown = xp.zeros((batch, heads, steps, 0 if scores == "none" else total), query.dtype)

    for index, last in enumerate(last_positions.ravel().tolist()):
        item = slice(index, index + 1)
        count = steps if query_lengths is None else int(query_lengths[index])
        start = 0 if is_prompt and not sliding else last + 1 - count
        first = _count_dropped(start, room, window) if sliding else 0
        kept = (start if key.shape[1] else last + 1) - first
        if min(start, last) < 0 or not 0 <= count <= steps or kept > room or (last >= length and not sliding):
            raise ValueError(f"{count} tokens that end at position {last} do not continue a cache of {room}")

        queries = by_head(query[item, :count], heads)
        new_keys = by_head(key[item, :count], key_heads)
        new_values = by_head(value[item, :count], key_heads)
        if rotate and cos is not None and sin is not None:
            places = xp.arange(count) + start
            if positions is not None and is_prompt:  # all prompts read only the first, and count on from there
                places = xp.arange(count) + positions.ravel()[0]
            elif positions is not None:
                places = positions.ravel()[index * steps :][:count]
            queries = _rotate_at(queries, cos, sin, places, interleaved)
            new_keys = _rotate_at(new_keys, cos, sin, places, interleaved)

        keys = xp.concatenate([past_key[item, :, :kept], _to_cache(new_keys, key_scale, bits)], axis=2)
        values = xp.concatenate([past_value[item, :, :kept], _to_cache(new_values, value_scale, bits)], axis=2)
        end = first + keys.shape[2]
        new_first = _count_dropped(end, room, window) if sliding else 0
        present_key[item, :, : end - new_first] = keys[:, :, new_first - first :]
        present_value[item, :, : end - new_first] = values[:, :, new_first - first :]

        seen_up_to = xp.minimum(xp.arange(count) + start, last) if causal else xp.full(count, last)
        behind = seen_up_to[:, None] - xp.arange(first, end)
        is_seen = (behind >= 0) & (behind < reach)
        mask = is_seen if bias is None else xp.where(is_seen, bias[index % len(bias), :, :count, first:end], -math.inf)
        keys = _from_cache(keys, key_scale, bits)
        values = _from_cache(values, value_scale, bits)
        stage = "softmax" if sinks is None and scores != "masked" else "masked"
        result, _, _, logits = attention(queries, keys, values, mask, scale=scale, softcap=softcap, scores=stage)
        if sinks is not None:
            weights = _soften_beside_sinks(logits, sinks)
            result *= weights.sum(axis=-1, keepdims=True).astype(result.dtype)
            logits = weights if scores == "softmax" else logits
        y[index, :count] = result[0].swapaxes(0, 1).reshape(count, query.shape[2])
        if scores != "none":
            shown[item, :, :count, first:end] = xp.where(is_seen, logits, 0)[..., : total - first]
    return [y, present_key, present_value] if scores == "none" else [y, present_key, present_value, shown]


def _count_dropped(tokens: int, room: int, window: int) -> int:
    """A full cache drops all that has left the window at once, so its first position follows from the tokens' count."""
    chunk = room - window + 1
    return chunk * -(-max(tokens - room, 0) // chunk)


def _rotate_at(x: Array, cos: Array, sin: Array, places: Array, interleaved: bool) -> Array:
    shape = cos.shape[:2]
    cos, sin = (table.ravel()[: math.prod(shape)].reshape(shape) for table in (cos, sin))
    return rotary_embedding(x, cos, sin, places[None, : x.shape[2]], interleaved=interleaved)


def _to_cache(x: Array, scale: Array | None, bits: int) -> Array:
    """Codes of 4 bits count from -8, and the first of two takes the low half of their byte."""
    if scale is None:
        return x
    inverse = 1 / xp.where(scale == 0, 1, scale)
    scaled = in_working_precision(x) * (inverse[:, None] if scale.ndim else inverse)
    limit = 2 ** (bits - 1)
    codes = xp.clip(xp.rint(scaled), -limit, limit - 1)
    if bits == 8:
        return codes.astype(np.int8)
    halves = (codes + limit).astype(np.uint8)
    return xp.asarray(halves[..., ::2] | halves[..., 1::2] << 4)


def _from_cache(x: Array, scale: Array | None, bits: int) -> Array:
    if scale is None:
        return x
    if bits == 4:
        x = xp.stack([x & 15, x >> 4], axis=-1).reshape(*x.shape[:3], 2 * x.shape[3]).astype(np.int8) - 8
    return xp.asarray(x.astype(scale.dtype) * (scale[:, None] if scale.ndim else scale))


def _soften_beside_sinks(logits: Array, sinks: Array) -> Array:
    """Softmax, of which each head's sink takes its share."""
    logits = in_working_precision(logits)
    sinks = in_working_precision(sinks)[:, None, None]
    peaks = xp.maximum(logits.max(axis=-1, keepdims=True), sinks)
    weights = xp.exp(logits - peaks)
    return xp.asarray(weights / (weights.sum(axis=-1, keepdims=True) + xp.exp(sinks - peaks)))
