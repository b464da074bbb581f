"""Loss functions."""

from typing import Literal

from symshape.dims import Dim, all_of, any_of, eq
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import FLOATS, INDICES
from symshape.rules.support.demands import Test, on_axis, require_elements
from symshape.rules.support.expectations import expect_shape


@op(keeps_dtype=True)
def nll_loss(
    cx: Context,
    x: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    reduction: Literal["none", "sum", "mean"] = "mean",
    ignore_index: int | None = None,
) -> Tensor:
    """The negative log-likelihood of each target class, from log-probabilities of `[batch, class, ...]`."""
    dtype = cx.dtype(x, weight, among=FLOATS)
    shape = target.dims
    cx.dtype(target, among=INDICES)
    if x.dims is not None:
        cx.check(x.rank >= 2, f"the input must have rank 2 or more, not {x.rank}")
        shape = (x.dims[0], *x.dims[2:])
        expect_shape(cx, target, shape, "the target")
        expect_shape(cx, weight, x.dims[1:2], "the weight")
        _require_classes(cx, target, x.dims[1], ignore_index)
    return Tensor(dtype, shape if reduction == "none" else ())


def _require_classes(cx: Context, target: Tensor, classes: Dim, ignored: int | None) -> None:
    is_class = on_axis(classes)

    def allows(low: Dim, high: Dim) -> Dim:
        is_ignored = 0 if ignored is None else all_of(eq(low, ignored), eq(high, ignored))
        return any_of(is_class.allows(low, high), is_ignored)

    require_elements(cx, target, Test(allows, is_class.what, has_gaps=ignored is not None))
