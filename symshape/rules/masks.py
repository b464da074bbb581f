"""Ops that mark or keep elements by their position: diagonals, triangles and one-hot codes."""

from symshape.dims import any_of, eq
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import BOOL, INTEGERS, NUMBERS, REALS
from symshape.ir.types import UNKNOWN_RANK
from symshape.rules.binary import where
from symshape.rules.reshaping import move_axis
from symshape.rules.support.patterns import listed, mixture
from symshape.rules.support.runtimes import onnxruntime_needs_elements
from symshape.rules.support.scalars import require_single, single_size
from symshape.rules.support.tracking import is_small


@op(moves=["values"])
def one_hot(
    cx: Context,
    indices: Tensor,
    depth: Tensor,
    values: Tensor,
    *,
    axis: int = -1,
    wrap: bool = True,
    onnxruntime: bool = False,
) -> Tensor:
    """Add an axis of `values[0]`, with `values[1]` at each index. With `wrap`, negative ones count from its end."""
    cx.dtype(indices, among=REALS)
    if values.dims is not None:
        cx.require(eq(values.count, 2), "there must be two values, for off and on")
    classes = single_size(cx, depth, "the depth", among=REALS)
    if onnxruntime:
        onnxruntime_needs_elements(cx, [classes], "a depth of 0")
    if indices.dims is None:
        return cx.give_up(values.dtype, UNKNOWN_RANK)
    axis = cx.axis(axis, indices.rank + 1)
    shape = (*indices.shape[:axis], classes, *indices.shape[axis:])
    hot = listed(indices)
    if hot is None or values.contents is None or not is_small(shape):
        return Tensor(values.dtype, shape)
    flags = [
        any_of(eq(index, position), eq(index + classes, position) if wrap else 0)
        for index in hot
        for position in range(shape[axis])
    ]
    is_on = move_axis(cx, Tensor("bool", (*indices.shape, classes), flags), source=-1, destination=axis)
    off, on = (Tensor(values.dtype, (), [value]) for value in values.contents)
    return where(cx, is_on, on, off)


@op(keeps_dtype=True)
def trilu(cx: Context, x: Tensor, diagonal: Tensor | None = None, *, upper: bool = True) -> Tensor:
    """Keep each matrix's upper or lower triangle, up to a diagonal that is included, and zero the rest."""
    require_single(cx, diagonal, "the diagonal", INTEGERS)
    cx.check(x.dims is None or x.rank >= 2, "the operand must have rank 2 or more")
    return Tensor(x.dtype, x.dims, None, mixture(cx, x, Tensor("int64", (), [0])))


@op(shape_only=["x"])
def eye_like(cx: Context, x: Tensor, *, diagonal: int = 0, dtype: str | None = None) -> Tensor:
    """A matrix of the operand's shape, with ones on a diagonal and zeros elsewhere."""
    result = Tensor(dtype or x.dtype, cx.shape(x, 2))
    cx.dtype(result, among=NUMBERS | BOOL)
    return result
