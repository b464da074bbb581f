"""Ops that pick elements by position: slices and gathers."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from symshape.dims import MAX_SIZE, Dim, Expr, all_of, ceildiv, ge, le, lt, maximum, minimum, ne
from symshape.ir import Context, Tensor, UnresolvedError, op
from symshape.ir.contents import Columns, Element, Extremes, Progression
from symshape.ir.dtypes import INDICES, integer_range
from symshape.rules.joining import replaced
from symshape.rules.support.demands import on_axis, require_elements, require_range
from symshape.rules.support.expectations import expect_list
from symshape.rules.support.no_ops import every_element, keeps_shape
from symshape.rules.support.patterns import WHOLE, element_at, filling, progression, value_range
from symshape.rules.support.tracking import MAX_CHOICES, is_small, moved, size_at
from symshape.rules.support.trial import Trial

_ENDLESS = MAX_SIZE - 2**16
"""Exporters write "to the end" as the largest integer, give or take a little."""


class _Cut(NamedTuple):
    first: Dim
    step: Dim
    length: Dim


def _position(cx: Context, index: Dim, size: Dim) -> Dim:
    """Count an index from the front. It is not clamped yet."""
    if isinstance(index, int) and abs(index) >= _ENDLESS:
        return size if index > 0 else -1
    return cx.choose(lt(index, 0), index + size, index)


def _cut(cx: Context, size: Dim, start: Dim, stop: Dim, step: Dim) -> _Cut:
    cx.require(ne(step, 0), "a step cannot be 0")
    if (
        isinstance(size, int)
        and isinstance(start, int)
        and isinstance(stop, int)
        and isinstance(step, int)
        and step > 0
    ):
        taken = range(size)[start:stop:step]
        return _Cut(taken.start, step, len(taken))
    start = _position(cx, start, size)
    stop = _position(cx, stop, size)
    forward = backward = _Cut(0, step, 0)
    if not cx.prove(le(step, 0)):
        # The span is written as one minimum, so that `x[-3:]` comes out as `min(n, 3)`.
        starts = [start] if cx.prove(ge(start, 0)) else [start, 0]
        span = cx.simplify(minimum(*(end - begin for end in (stop, size) for begin in starts)))
        forward = _Cut(maximum(*starts), step, maximum(ceildiv(span, step), 0))
    if not cx.prove(ge(step, 0)):
        first = cx.simplify(minimum(maximum(start, 0), size - 1))
        backward = _Cut(first, step, maximum(ceildiv(first - cx.simplify(maximum(stop, -1)), -step), 0))
    return _Cut(*(cx.choose(ge(step, 0), a, b) for a, b in zip(forward, backward, strict=True)))


def _takes_all(
    result: Tensor, x: Tensor, _starts: Tensor, _ends: Tensor, _axes: Tensor | None = None, steps: Tensor | None = None
) -> Dim:
    is_forward = 1 if steps is None else every_element(steps, lambda step: ge(step, 1))
    return all_of(keeps_shape(result, x), is_forward)


@op(name="slice", keeps_dtype=True, moves=["x"], view=True, no_op_if=_takes_all)
def strided_slice(
    cx: Context, x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor | None = None, steps: Tensor | None = None
) -> Tensor:
    """Slice the axes, or the first few. Negative positions count from the end, and all are clamped."""
    for operand, what in ((starts, "the starts"), (ends, "the ends"), (axes, "the axes"), (steps, "the steps")):
        expect_list(cx, operand, what)
    begins = cx.integers(starts)
    stops = cx.integers(ends)
    if ends.dtype == "int32":
        stops = [MAX_SIZE if stop == integer_range("int32")[1] else stop for stop in stops]
    strides = [1] * len(begins) if steps is None else cx.integers(steps)
    if axes is not None and None in cx.integers(axes):
        return Tensor(x.dtype, [cx.untracked(axes, at_most=size) for size in x.shape])
    sliced = cx.axes(range(len(begins)) if axes is None else cx.constants(axes), x.rank)
    cx.check(len(begins) == len(stops) == len(strides) == len(sliced), "starts, ends, axes and steps must be as many")
    shape = list(x.shape)
    cuts = {}
    for axis, start, stop, step in zip(sliced, begins, stops, strides, strict=True):
        if start is None or stop is None or step is None:
            source = starts if start is None else ends if stop is None else steps or ends
            shape[axis] = cx.untracked(source, at_most=shape[axis])
        else:
            cuts[axis] = _cut(cx, shape[axis], start, stop, step)
            shape[axis] = cuts[axis].length
    if len(cuts) < len(sliced) or (x.contents is None and x.pattern is None):
        return Tensor(x.dtype, shape)
    return _sliced_elements(x, shape, cuts)


def _sliced_elements(x: Tensor, shape: list[Dim], cuts: dict[int, _Cut]) -> Tensor:
    is_fixed = not any(isinstance(part, Expr) for cut in cuts.values() for part in cut)
    pattern = progression(x) if x.contents is None or not is_fixed else None
    if pattern is not None:
        steps = list(pattern.steps)
        corner: list[Dim] = [0] * x.rank
        for axis, cut in cuts.items():
            corner[axis] = cut.first
            steps[axis] *= cut.step
        pattern = Progression(element_at(pattern, corner), tuple(steps), pattern.exact_if)
    if pattern is not None and pattern.exact_if == 1 and x.dtype in WHOLE and is_small(shape):
        return Tensor(x.dtype, shape, [element_at(pattern, at) for at in np.ndindex(*shape)], pattern)
    if not is_fixed:
        return Tensor(x.dtype, shape, None, pattern)

    def take(array: np.ndarray) -> np.ndarray:
        for axis, cut in cuts.items():
            first, step, length = cast("tuple[int, int, int]", cut)
            array = array.take([first + step * index for index in range(length)], axis)
        return array

    return Tensor(x.dtype, shape, moved(shape, take, x), pattern)


def constant_indices(indices: Tensor) -> np.ndarray | None:
    if indices.contents is None or not all(isinstance(index, int) for index in indices.contents):
        return None
    return np.array(indices.contents, np.int64).reshape(cast("tuple[int, ...]", indices.shape))


@op(keeps_dtype=True, moves=["x"])
def gather(cx: Context, x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    """Take the slices at these indices along an axis, as `numpy.take` does."""
    cx.dtype(indices, among=INDICES)
    axis = cx.axis(axis, x.rank)
    shape = replaced(x.shape, axis, *indices.shape)
    require_elements(cx, indices, on_axis(x.shape[axis]))
    if isinstance(x.pattern, Columns) and axis == x.rank - 1 and isinstance(column := filling(indices), int):
        return Tensor(x.dtype, shape, None, None if 0 in shape else x.pattern.ranges[column])
    if x.contents is None or indices.contents is None or not is_small(shape):
        terms = progression(x) if indices.contents or indices.pattern else None
        return Tensor(x.dtype, shape) if terms is None else _gather_progression(cx, x, terms, indices, axis)
    if x.rank == 1:
        return Tensor(x.dtype, shape, [_pick(cx, x.contents, at) for at in indices.contents])
    if (positions := constant_indices(indices)) is None:
        return Tensor(x.dtype, shape)
    return Tensor(x.dtype, shape, moved(shape, lambda array: array.take(positions.ravel(), axis), x))


def _gather_progression(cx: Context, x: Tensor, terms: Progression, indices: Tensor, axis: int) -> Tensor:
    """The element at an index `i` is `start + step * i`, plus what the other axes add."""
    shape = replaced(x.shape, axis, *indices.shape)
    size = x.shape[axis]
    step = terms.steps[axis]
    if indices.contents and x.count == size and terms.exact_if == 1 and x.dtype in WHOLE and is_small(shape):
        places = [_position(cx, at, size) if isinstance(at, int | Expr) else None for at in indices.contents]
        return Tensor(x.dtype, shape, [None if place is None else terms.start + step * place for place in places])
    picks = progression(indices)
    known = value_range(cx, indices)
    if picks is None or known is None or not Trial(cx, shape).prove(ge(known.bounds[0], 0)):
        return Tensor(x.dtype, shape)
    steps = replaced(terms.steps, axis, *(step * own for own in picks.steps))
    exact_if = all_of(terms.exact_if, picks.exact_if)
    return Tensor(x.dtype, shape, None, Progression(terms.start + step * picks.start, steps, exact_if))


def _pick(cx: Context, choices: Sequence[Element], index: Element) -> Element:
    """Return the element at an index that is a formula, as a conditional dim."""
    if isinstance(index, int):
        return choices[index]
    sizes = [choice for choice in choices if isinstance(choice, int | Expr)]
    if not isinstance(index, Expr) or not 0 < len(sizes) == len(choices) <= MAX_CHOICES:
        return None
    return size_at(cx, sizes, _position(cx, index, len(sizes)))


@op(keeps_dtype=True, moves=["x"])
def gather_elements(cx: Context, x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    """Take one element along an axis for each index, as `numpy.take_along_axis` does."""
    cx.dtype(indices, among=INDICES)
    sizes = cx.shape(x, indices.rank, "the data, like the indices,")
    axis = cx.axis(axis, indices.rank)
    for wanted, size in zip(replaced(indices.shape, axis), replaced(sizes, axis), strict=True):
        cx.require(le(wanted, size), "the indices cannot outsize the data off the gathered axis")
    require_elements(cx, indices, on_axis(sizes[axis]))
    if (positions := constant_indices(indices)) is None:
        return Tensor(x.dtype, indices.shape)
    return Tensor(x.dtype, indices.shape, moved(indices.shape, lambda array: array[along_axis(positions, axis)], x))


def along_axis(positions: np.ndarray, axis: int) -> tuple[np.ndarray, ...]:
    """Return the NumPy index that has these positions on one axis, and each element's own on the others."""
    grid = np.indices(positions.shape, sparse=True)
    return (*grid[:axis], positions, *grid[axis + 1 :])


def index_depth(cx: Context, x: Tensor, indices: Tensor, batch_dims: int = 0) -> int:
    """Check tuples of indices along the last axis of `indices`, and return how many axes of `x` they reach."""
    cx.dtype(indices, among=INDICES)
    cx.check(0 <= batch_dims < min(x.rank + 1, indices.rank), "the indices need an axis beyond the batch dims")
    if not isinstance(depth := indices.shape[-1], int):
        raise UnresolvedError("the length of the index tuples is not fixed")
    cx.check(batch_dims + depth <= x.rank, f"tuples of {depth} indices are too long for rank {x.rank}")
    for known, size in zip(_column_ranges(cx, indices, depth), x.shape[batch_dims:], strict=False):
        require_range(cx, indices, known, indices.shape[:-1], on_axis(size))
    return batch_dims + depth


def _column_ranges(cx: Context, indices: Tensor, depth: int) -> Sequence[Extremes | None]:
    if indices.contents is not None:
        shape = indices.shape[:-1]
        return [value_range(cx, Tensor(indices.dtype, shape, indices.contents[at::depth])) for at in range(depth)]
    if isinstance(indices.pattern, Columns):
        return indices.pattern.ranges
    if isinstance(indices.pattern, Progression):
        *steps, across = indices.pattern.steps
        starts = (indices.pattern.start + across * at for at in range(depth))
        columns = (Progression(start, tuple(steps), indices.pattern.exact_if) for start in starts)
        return [value_range(cx, Tensor(indices.dtype, indices.shape[:-1], None, column)) for column in columns]
    known = value_range(cx, indices)
    return [known] if depth == 1 else [known and known._replace(attained=None)] * depth


@op(keeps_dtype=True, moves=["x"])
def gather_nd(cx: Context, x: Tensor, indices: Tensor, *, batch_dims: int = 0, spread_indices: bool = True) -> Tensor:
    """Take the slices that tuples of indices point to. With `spread_indices`, a batch of 1 of them serves any batch."""
    depth = index_depth(cx, x, indices, batch_dims)
    if not spread_indices:
        cx.broadcast_to(x.shape[:batch_dims], indices.shape[:batch_dims])
    batch = cx.broadcast(x.shape[:batch_dims], indices.shape[:batch_dims])
    shape = batch + indices.shape[batch_dims:-1] + x.shape[depth:]
    if batch_dims or not depth or (positions := constant_indices(indices)) is None:
        return Tensor(x.dtype, shape)
    return Tensor(x.dtype, shape, moved(shape, lambda array: array[tuple(positions.reshape(-1, depth).T)], x))
