"""Kernels of the ops on tensors of indices."""

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array


@implements("demand_indices", extra_dtypes=ANY_DTYPE)
def demand_indices(x: Array, indices: Array, *, axis: int = 0) -> None:
    if ((indices < 0) | (indices >= x.shape[axis])).any():
        raise IndexError(f"the indices must lie between 0 and {x.shape[axis] - 1}")


@implements("forget_rounded", extra_dtypes=ANY_DTYPE)
def forget_rounded(x: Array) -> Array:
    return x
