"""The kernel of a squeeze that was exported for one rank."""

from collections.abc import Sequence

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.reshaping import squeeze_ones


@implements("squeeze_as_exported")
def squeeze_as_exported(x: Array, *, axes: Sequence[int], dropped: int) -> Array:
    return squeeze_ones(x, axes=axes)
