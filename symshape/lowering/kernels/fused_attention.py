"""The operands of fused attention layers."""

from __future__ import annotations

import math

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.attention import by_head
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
        return xp.asarray((padding[:, None, None] <= 0) & (padding.shape == (batch, len(keys))))
    if padding.ndim == 3:
        return padding[:, None] <= 0
    return padding[:, :, past : past + queries, : len(keys)] <= 0
