"""A squeeze in a program that was exported for one rank of its result."""

from symshape.dims import all_of, eq, le, ne
from symshape.ir import Context, Tensor, op
from symshape.rules.reshaping import squeeze, squeeze_ones
from symshape.rules.support.tracking import vector_of
from symshape.rules.support.windows import Ints


@op(keeps_dtype=True, moves=["x"], moves_all=True, view=True, keeps_order=True)
def squeeze_as_exported(cx: Context, x: Tensor, *, axes: Ints, dropped: int) -> Tensor:
    """`squeeze_ones`, which assumes where it may that as many axes have size 1 as were `dropped` in the export."""
    sizes = {cx.axis(axis, x.rank): x.shape[axis] for axis in axes} if x.rank else {}
    ones = [axis for axis, size in sizes.items() if not cx.prove(ne(size, 1))]
    if len(ones) > dropped:
        ones = [axis for axis in ones if cx.prove(le(sizes[axis], 1))]
    as_exported = all_of(*((eq if axis in ones else ne)(size, 1) for axis, size in sizes.items()))
    if len(ones) == dropped and cx.may_assume(as_exported, "export-guard", narrow=True):
        return squeeze(cx, x, vector_of(*ones))
    return squeeze_ones(cx, x, axes=axes)
