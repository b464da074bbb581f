"""The layers that take a sparse convolution's rulebook to another use: pooling, and the way back up."""

import math

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.sparse import Coo
from symshape.lowering.kernels.sparse_conv import Rulebook, TapRows, on_planned_sites, sparse_conv


@implements("sparse_inverse_conv")
def sparse_inverse_conv(x: Coo, rulebook: Rulebook, origin: Coo, weight: Array, bias: Array | None = None) -> Coo:
    taps = [tap and TapRows(tap.outputs, tap.inputs) for tap in rulebook.taps]
    backward = Rulebook(rulebook.out_sites, rulebook.in_sites, origin.shape[:4], rulebook.kernel, taps)
    return sparse_conv(x, backward, weight, bias)


@implements("sparse_max_pool")
def sparse_max_pool(x: Coo, rulebook: Rulebook) -> Coo:
    """A tap reaches each output row at most once, so its rows can be assigned together."""
    values = on_planned_sites(x, rulebook).values
    lowest = np.iinfo(values.dtype).min if values.dtype.kind in "iu" else -math.inf
    out = xp.full((rulebook.out_sites.shape[1], x.shape[-1]), lowest, dtype=values.dtype)
    for tap in rulebook.taps:
        if tap is None:
            out = xp.maximum(out, values)
        else:
            out[tap.outputs] = xp.maximum(out[tap.outputs], values[tap.inputs])
    return Coo(rulebook.out_sites, out, (*rulebook.out_grid, x.shape[-1]))
