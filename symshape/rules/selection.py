"""Ops that pick or order elements by their values. How many they pick mostly depends on data."""

from collections.abc import Sequence

import numpy as np

from symshape.dims import Dim, Expr, eq, ge, le, maximum, minimum, ne, product, total
from symshape.ir import Context, Tensor, op
from symshape.ir.contents import Columns, Element, Extremes, Progression
from symshape.ir.dtypes import BOOL, FLOATS, INTEGERS, REALS
from symshape.ir.types import UNKNOWN_RANK
from symshape.rules.joining import replaced
from symshape.rules.support import elements
from symshape.rules.support.expectations import expect_list
from symshape.rules.support.patterns import filling, mixture, positions_below
from symshape.rules.support.scalars import require_single, single_integer, single_size
from symshape.rules.support.tracking import is_small, moved, spread

_ORDERED = REALS | BOOL


def _flags(cx: Context, mask: Sequence[Element] | None) -> list[Dim] | None:
    """Return for each element the condition that it is not 0, if all are known."""
    if mask is None or None in mask:
        return None
    flags = [elements.convert(cx, element, "bool") for element in mask]
    known = [cx.simplify(flag) for flag in flags if isinstance(flag, int | Expr)]
    return known if len(known) == len(flags) else None


def _positions(flags: list[Dim] | None) -> list[int] | None:
    if flags is None or any(isinstance(flag, Expr) for flag in flags):
        return None
    return [position for position, flag in enumerate(flags) if flag]


@op(pure=True)
def nonzero(cx: Context, x: Tensor) -> Tensor:
    """The positions of the elements that are not 0, with a row for each axis and a column for each element."""
    if x.dims is None:
        return Tensor("int64", (cx.unknown(UNKNOWN_RANK), cx.fresh("hits")))
    if (flags := _flags(cx, x.contents)) is not None:
        shape = (x.rank, total(flags))
        positions = _positions(flags)
        if not positions or not x.rank or not is_small(shape):
            return Tensor("int64", shape)
        return Tensor("int64", shape, np.ravel(np.unravel_index(positions, x.shape)).tolist())
    if (value := filling(x)) is not None:
        # Exporters once wrote `arange(n)` as the positions of n ones.
        hits = cx.choose(ne(value, 0), x.count, 0)
        return Tensor("int64", (x.rank, hits), None, Progression(0, (0, 1)) if x.rank == 1 else None)
    shape = (x.rank, cx.fresh("hits", at_most=x.count))
    return Tensor("int64", shape, None, positions_below(maximum(0, *x.shape)))


@op(keeps_dtype=True, moves=["x"])
def masked_select(cx: Context, x: Tensor, mask: Tensor) -> Tensor:
    """The elements where the mask is true, as a vector. The operands broadcast."""
    cx.dtype(mask, among=BOOL)
    if x.dims is None or mask.dims is None:
        return Tensor(x.dtype, [cx.fresh("selected")])
    shape = cx.broadcast(x.shape, mask.shape)
    if not is_small(shape) or (flags := _flags(cx, spread(mask, shape))) is None:
        return Tensor(x.dtype, [cx.fresh("selected", at_most=product(shape))])
    positions = _positions(flags)
    values = spread(x, shape)
    return Tensor(x.dtype, [total(flags)], None if positions is None else [values[at] for at in positions])


@op(keeps_dtype=True, moves=["x"])
def compress(cx: Context, x: Tensor, mask: Tensor, *, axis: int | None = None) -> Tensor:
    """The slices along an axis, or else the elements, where a vector is true. Those beyond its end are dropped."""
    cx.dtype(mask, among=BOOL)
    (length,) = cx.shape(mask, 1, "the mask")
    if axis is None and x.dims is None:
        return Tensor(x.dtype, [cx.fresh("selected", at_most=length)])
    if axis is None:
        x = Tensor(x.dtype, [x.count], x.contents)
        axis = 0
    axis = cx.axis(axis, x.rank)
    size = x.shape[axis]
    if (flags := _flags(cx, mask.contents)) is None:
        kept = cx.fresh("selected", at_most=cx.simplify(minimum(size, length)))
        return Tensor(x.dtype, replaced(x.shape, axis, kept))
    flags = [cx.choose(ge(size, position + 1), flag, 0) for position, flag in enumerate(flags)]
    shape = replaced(x.shape, axis, total(flags))
    positions = _positions(flags)
    return Tensor(x.dtype, shape, None if positions is None else moved(shape, lambda a: a.take(positions, axis), x))


@op
def unique(
    cx: Context, x: Tensor, *, axis: int | None = None, ascending: bool = True
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The distinct elements or slices, where each first occurs, which of them each original is, and their counts."""
    if x.dims is None:
        distinct = cx.fresh("distinct")
        values = Tensor(x.dtype, [distinct]) if axis is None else cx.give_up(x.dtype, UNKNOWN_RANK)
        size = cx.unknown(UNKNOWN_RANK)
    else:
        shape = (x.count,) if axis is None else x.shape
        along = cx.axis(axis or 0, len(shape))
        size = shape[along]
        found = _distinct_integers(x, ascending) if len(shape) == 1 else None
        distinct = cx.fresh("distinct", at_least=minimum(size, 1), at_most=size) if found is None else len(found)
        values = Tensor(x.dtype, replaced(shape, along, distinct), found)
    return values, Tensor("int64", [distinct]), Tensor("int64", [size]), Tensor("int64", [distinct])


def _distinct_integers(x: Tensor, ascending: bool) -> list[int] | None:
    integers = [element for element in x.contents or () if isinstance(element, int)]
    if x.contents is None or len(integers) < len(x.contents):
        return None
    return sorted(set(integers)) if ascending else list(dict.fromkeys(integers))


@op
def top_k(cx: Context, x: Tensor, k: Tensor, *, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    """The k largest or smallest elements along an axis, in order, and their indices. Ties keep their order."""
    dtype = cx.dtype(x, among=_ORDERED)
    expect_list(cx, k, "k")
    if x.dims is None:
        return cx.give_up(dtype, UNKNOWN_RANK), Tensor("int64")
    axis = cx.axis(axis, x.rank)
    shape = replaced(x.shape, axis, single_size(cx, k, "k", at_most=x.shape[axis]))
    return Tensor(dtype, shape, None, mixture(cx, x)), Tensor("int64", shape, None, positions_below(x.shape[axis]))


@op(keeps_dtype=True, moves=["x"], moves_all=True)
def sort(cx: Context, x: Tensor, *, axis: int = -1, descending: bool = False) -> Tensor:
    """Sort along an axis. A NaN is larger than any number."""
    cx.dtype(x, among=_ORDERED)
    if x.dims is not None:
        cx.axis(axis, x.rank)
    return x.like()


@op
def argsort(cx: Context, x: Tensor, *, axis: int = -1, descending: bool = False) -> Tensor:
    """The indices that sort along an axis. Ties keep their order."""
    if sort(cx, x, axis=axis, descending=descending).dims is None:
        return Tensor("int64")
    positions = 0, x.shape[axis] - 1
    return Tensor("int64", x.shape, None, Extremes(positions, positions))


@op
def non_max_suppression(
    cx: Context,
    boxes: Tensor,
    scores: Tensor,
    max_per_class: Tensor | None = None,
    iou_threshold: Tensor | None = None,
    score_threshold: Tensor | None = None,
    *,
    centered: bool = False,
) -> Tensor:
    """Rows of batch, class and box for the best boxes that overlap no better one. `centered` boxes are x, y, w, h."""
    cx.dtype(boxes, scores, among=FLOATS)
    (batch, count, corners) = cx.shape(boxes, 3, "boxes")
    (score_batch, classes, scored) = cx.shape(scores, 3, "scores")
    cx.require(eq(corners, 4), "a box must have 4 coordinates")
    batch = cx.equal(batch, score_batch, "batch sizes")
    count = cx.equal(count, scored, "numbers of boxes and scores")
    require_single(cx, iou_threshold, "the overlap threshold", FLOATS)
    require_single(cx, score_threshold, "the score threshold", FLOATS)
    limit = 0 if max_per_class is None else single_integer(cx, max_per_class, "the limit per class", INTEGERS)
    per_class = count if limit is None or cx.prove(le(count, limit)) else minimum(count, maximum(limit, 0))
    columns = Columns(tuple(map(positions_below, (batch, classes, count))))
    return Tensor("int64", (cx.fresh("kept", at_most=batch * classes * per_class), 3), None, columns)
