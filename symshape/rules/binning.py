"""Max pooling into a given number of bins, with the place of each maximum within its channel."""

from symshape.dims import ge
from symshape.ir import Context, Tensor, op
from symshape.rules.pooling import adaptive_max_pool
from symshape.rules.support.windows import Ints, per_axis


@op
def adaptive_max_pool_with_indices(cx: Context, x: Tensor, *, size: Ints) -> tuple[Tensor, Tensor]:
    """`adaptive_max_pool`, and where in its flattened channel each maximum first occurs."""
    bins = per_axis(cx, "size", size, len(size), least=1)
    maxima = adaptive_max_pool(cx, x, size=bins)
    return maxima, maxima.like("int64")


@op
def fractional_max_pool(
    cx: Context, x: Tensor, *, size: Ints, kernel: Ints = (), offset: float | None = None
) -> tuple[Tensor, Tensor]:
    """Maxima of unevenly spaced bins, and their places. `offset` shifts the bins, and is random if left out.

    The bins touch, except on an axis for which `kernel` gives a width above 0.
    """
    cx.check(offset is None or 0 < offset < 1, f"the offset must lie between 0 and 1, not {offset}")
    results = adaptive_max_pool_with_indices(cx, x, size=size)
    widths = per_axis(cx, "kernel", kernel, len(size), least=0)
    for length, bins, width in zip(x.shape[2:], size, widths, strict=True):
        cx.require(ge(length, max(bins, width)), f"an axis of size {length} is too short for its bins")
    return results
