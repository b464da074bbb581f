"""Ops that give the same elements another shape or order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symshape.dims import Dim, Expr, all_of, any_of, eq, ge, gt, implies, ne, negate, product, select
from symshape.dims.conditions import conjuncts
from symshape.dims.polynomial import exact_quotient
from symshape.ir import Context, Shape, Tensor, UnresolvedError, op
from symshape.ir.contents import Columns, Pattern, Progression
from symshape.ir.context import CONTRADICTION
from symshape.ir.types import UNKNOWN_RANK
from symshape.rules.support.expectations import expect_list
from symshape.rules.support.no_ops import keeps_shape
from symshape.rules.support.patterns import broadcast_pattern, progression, value_range
from symshape.rules.support.tracking import is_small, moved, spread, vector_of
from symshape.rules.support.windows import Ints

_REPEATING: dict[str, Any] = {"moves": ["x"], "moves_all": True, "no_op_if": keeps_shape}
_BROADCASTING: dict[str, Any] = {**_REPEATING, "view": True}
_RESHAPING: dict[str, Any] = {**_BROADCASTING, "keeps_order": True}
_REORDERING: dict[str, Any] = {"moves": ["x"], "moves_all": True, "view": True}


def _with_shape(cx: Context, x: Tensor, shape: Sequence[Dim]) -> Tensor:
    """Return `x` in another shape. A progression survives where axes of size 1 come and go, or a vector is folded."""
    pattern: Pattern | None = x.pattern
    if pattern is not None and tuple(shape) != x.shape:
        if isinstance(pattern, Progression) and [n for n in shape if n != 1] == [n for n in x.shape if n != 1]:
            steps = (step for step, size in zip(pattern.steps, x.shape, strict=True) if size != 1)
            pattern = pattern._replace(steps=tuple(0 if size == 1 else next(steps) for size in shape))
        elif isinstance(pattern, Progression) and pattern.is_constant:
            pattern = pattern._replace(steps=(0,) * len(shape))
        elif isinstance(pattern, Progression) and x.rank == 1:
            strides = (product(shape[axis + 1 :]) for axis in range(len(shape)))
            pattern = pattern._replace(steps=tuple(pattern.steps[0] * stride for stride in strides))
        elif not (isinstance(pattern, Columns) and tuple(shape[-1:]) == x.shape[-1:]):
            pattern = value_range(cx, x)
    # After a contradiction the counts may differ, and later rules would trip over the contents.
    fits = x.contents is not None and is_small(shape) and product(shape) == len(x.contents)
    return Tensor(x.dtype, shape, x.contents if fits else None, pattern)


@op(keeps_dtype=True, **_RESHAPING)
def reshape(cx: Context, x: Tensor, shape: Tensor, *, copy_zero: bool = False) -> Tensor:
    """Give a new shape, in which one -1 stands for the rest. With `copy_zero`, a 0 copies the operand's size."""
    expect_list(cx, shape, "the shape")
    wanted = cx.integers(shape)
    cx.check(wanted.count(-1) <= 1, "only one size may be -1")
    if wanted.count(None) > 1:
        wanted = _with_repeated_sizes(cx, shape, wanted, copy_zero)
    # A lone size that is read at run time is whatever the others leave over.
    if [size for size in wanted if not (isinstance(size, int) and size > 0)] == [None] and x.dims is not None:
        wanted[wanted.index(None)] = -1
        cx.unchecked("the element counts must be equal, but a size is not known", unless_data=shape)
    sizes = [
        cx.untracked(shape) if size is None else _resolve_zero(cx, x, wanted, axis) if copy_zero else size
        for axis, size in enumerate(wanted)
    ]
    doubtful = [axis for axis, size in enumerate(sizes) if not cx.prove(ge(size, 0))]
    open_axes = [wanted.index(-1)] if -1 in wanted else doubtful
    for axis in doubtful:
        cx.require(ge(sizes[axis], -1 if axis in open_axes else 0), f"a size cannot be {sizes[axis]}")
    if x.dims is None:
        return Tensor(
            x.dtype, [cx.unknown(UNKNOWN_RANK) if axis in open_axes else size for axis, size in enumerate(sizes)]
        )
    count = x.count
    for axis, size in [(axis, sizes[axis]) for axis in open_axes]:
        rest = product(sizes[:axis] + sizes[axis + 1 :])
        inferred = eq(size, -1)
        cx.require(implies(inferred, gt(rest, 0)), "the sizes beside a -1 cannot be 0")
        if (quotient := exact_quotient(count, rest)) is None:
            divides = implies(inferred, eq(count % rest, 0))
            if not cx.agree(cx.simplify(divides), "{} elements must divide into groups of {}", count, rest):
                return cx.give_up(x.dtype, CONTRADICTION)
            quotient = count // rest
        sizes[axis] = cx.choose(inferred, quotient, size)
    if -1 not in wanted:
        cx.equal(count, product(sizes), "element counts")
    return _with_shape(cx, x, sizes)


def _with_repeated_sizes(cx: Context, shape: Tensor, wanted: list[Dim | None], copy_zero: bool) -> list[Dim | None]:
    """Give a symbol to each unknown element that occurs twice, and so is not -1."""
    keys = list(cx.element_keys(shape))
    sizes = []
    for axis, size in enumerate(wanted):
        if size is None and keys.count(keys[axis]) > 1:
            size = cx.held_size(shape, axis)
            if copy_zero:
                cx.may_assume(gt(size, 0), "nonzero-reshape")
        sizes.append(size)
    return sizes


def _resolve_zero(cx: Context, x: Tensor, wanted: list[Dim | None], axis: int) -> Dim:
    """Return the size that an entry stands for, where 0 means "copy"."""
    size = wanted[axis]
    assert size is not None
    if x.dims is not None and axis < x.rank and size in (0, x.dims[axis]):
        return x.dims[axis]
    if size != 0 and (isinstance(size, int) or cx.prove(gt(size, 0))):
        return size
    if x.dims is not None and axis >= x.rank:
        cx.require(ne(size, 0), f"a size of 0 copies axis {axis}, but the operand has rank {x.rank}")
        return size
    if x.dims is not None and cx.prove(implies(eq(size, 0), eq(x.dims[axis], 0))):
        return size
    if not cx.depends_on_data(size) and not cx.prove(negate(gt(size, 0))):
        copies_zero = 0 if x.dims is None else eq(x.dims[axis], 0)
        harmless = all_of(*(any_of(nonzero, copies_zero) for nonzero in conjuncts(ne(size, 0))))
        if x.dims is not None and cx.prove(any_of(harmless, _copy_fails(x, wanted))):
            cx.require(harmless, "a size of 0 would copy the operand's, and the element counts would differ")
            return size
        if cx.may_assume(gt(size, 0), "nonzero-reshape"):
            return size
    if x.dims is None:
        return cx.unknown(UNKNOWN_RANK)
    return cx.simplify(select(eq(size, 0), x.dims[axis], size))


def _copy_fails(x: Tensor, wanted: list[Dim | None]) -> Dim:
    """A condition under which the reshape surely fails: the operand is empty, and the result cannot be."""
    if None in wanted or -1 in wanted:
        return 0
    filled = (
        any_of(gt(size, 0), all_of(eq(size, 0), gt(x.shape[axis], 0) if axis < x.rank else 1))
        for axis, size in enumerate(wanted)
        if size is not None
    )
    return all_of(eq(x.count, 0), *filled)


@op(keeps_dtype=True, **_RESHAPING)
def flatten(cx: Context, x: Tensor, *, start: int = 0, end: int = -1) -> Tensor:
    """Merge the axes from `start` to `end`, which is included."""
    shape = x.shape or (1,)
    start = cx.axis(start, len(shape))
    end = cx.axis(end, len(shape)) + 1
    cx.check(start < end, "the first axis must not come after the last")
    return _with_shape(cx, x, (*shape[:start], product(shape[start:end]), *shape[end:]))


@op(keeps_dtype=True, **_RESHAPING)
def as_matrix(cx: Context, x: Tensor, *, axis: int = 1) -> Tensor:
    """Merge the axes before `axis` into rows, and the others into columns."""
    if x.dims is None:
        return Tensor(x.dtype, cx.shape(x, 2))
    cx.check(-x.rank <= axis <= x.rank, f"axis {axis} is out of range for rank {x.rank}")
    return _with_shape(cx, x, (product(x.shape[:axis]), product(x.shape[axis:])))


@op(keeps_dtype=True, **_RESHAPING)
def squeeze(cx: Context, x: Tensor, axes: Tensor | None = None) -> Tensor:
    """Drop the given axes, which must have size 1, or else every axis of size 1."""
    if axes is None:
        if not all(size == 1 or cx.prove(ne(size, 1)) for size in x.shape):
            raise UnresolvedError("the rank depends on which sizes are 1")
        return _with_shape(cx, x, [size for size in x.shape if size != 1])
    expect_list(cx, axes, "the axes")
    dropped = {cx.axis(axis, x.rank) for axis in cx.constants(axes)}
    for axis in sorted(dropped):
        cx.equal(x.shape[axis], 1, "squeezed sizes")
    return _with_shape(cx, x, [size for axis, size in enumerate(x.shape) if axis not in dropped])


@op(keeps_dtype=True, **_RESHAPING)
def unsqueeze(cx: Context, x: Tensor, axes: Tensor) -> Tensor:
    """Insert axes of size 1, at these positions of the result."""
    expect_list(cx, axes, "the axes")
    given = cx.constants(axes)
    rank = x.rank + len(given)
    sizes = iter(x.shape)
    added = cx.axes(given, rank)
    return _with_shape(cx, x, [1 if axis in added else next(sizes) for axis in range(rank)])


def _keeps_order(_result: Tensor, _x: Tensor, *, perm: tuple[int, ...] | None) -> Dim:
    return int(perm is not None and perm == tuple(range(len(perm))))


@op(keeps_dtype=True, no_op_if=_keeps_order, **_REORDERING)
def transpose(cx: Context, x: Tensor, *, perm: tuple[int, ...] | None = None) -> Tensor:
    """Reorder the axes, by default into reverse."""
    order = range(x.rank)[::-1] if perm is None else cx.axes(perm, len(perm))
    sizes = cx.shape(x, len(order))
    shape = [sizes[axis] for axis in order]
    pattern = None
    if isinstance(x.pattern, Progression):
        pattern = x.pattern._replace(steps=tuple(x.pattern.steps[axis] for axis in order))
    return Tensor(x.dtype, shape, moved(shape, lambda array: array.transpose(order), x), pattern)


@op(keeps_dtype=True, **_REORDERING)
def move_axis(cx: Context, x: Tensor, *, source: int, destination: int) -> Tensor:
    """Move one axis to another position."""
    order = list(range(x.rank))
    order.insert(cx.axis(destination, x.rank), order.pop(cx.axis(source, x.rank)))
    return transpose(cx, x, perm=tuple(order))


@op(keeps_dtype=True, **_REORDERING)
def flip(cx: Context, x: Tensor, *, axes: tuple[int, ...]) -> Tensor:
    """Reverse the elements along these axes."""
    flipped = tuple(cx.axes(axes, x.rank))
    return Tensor(x.dtype, x.shape, moved(x.shape, lambda array: np.flip(array, flipped), x))


@op(keeps_dtype=True, **_BROADCASTING)
def expand(cx: Context, x: Tensor, shape: Tensor) -> Tensor:
    """Broadcast with a shape. A size of 1 in that shape keeps the operand's."""
    result: Shape = cx.broadcast(x.shape, cx.sizes(shape))
    if x.contents is not None and is_small(result):
        return Tensor(x.dtype, result, spread(x, result))
    return Tensor(x.dtype, result, None, broadcast_pattern(cx, x, result))


@op(keeps_dtype=True, **_REPEATING)
def tile(cx: Context, x: Tensor, repeats: Tensor) -> Tensor:
    """Repeat the whole tensor, with a count for each axis."""
    expect_list(cx, repeats, "the repeats")
    counts = cx.sizes(repeats)
    shape = [size * count for size, count in zip(cx.shape(x, len(counts)), counts, strict=True)]
    is_fixed = not any(isinstance(count, Expr) for count in counts)
    if is_fixed and (contents := moved(shape, lambda array: np.tile(array, counts), x)) is not None:
        return Tensor(x.dtype, shape, contents)
    return Tensor(x.dtype, shape, None, progression(x, tuple(shape)))


@op(keeps_dtype=True, **_BROADCASTING)
def broadcast_to(cx: Context, x: Tensor, shape: Tensor) -> Tensor:
    """Broadcast to a shape, in which -1 keeps the operand's size."""
    wanted = cx.integers(shape)
    sizes = []
    cx.check(x.rank <= len(wanted), f"rank {x.rank} does not broadcast to rank {len(wanted)}")
    for size, own in zip(wanted, [None] * (len(wanted) - x.rank) + list(x.shape), strict=True):
        if size is None:
            size = cx.untracked(shape)
        sizes.append(size if own is None else cx.choose(eq(size, -1), own, size))
        cx.require(ge(sizes[-1], 0), f"a size cannot be {size}")
    cx.broadcast_to(x.shape, sizes)
    if x.contents is None and x.pattern is None:
        return Tensor(x.dtype, sizes)
    return expand(cx, x, vector_of(*sizes)).replace(dims=sizes)


@op(keeps_dtype=True, **_RESHAPING)
def squeeze_ones(cx: Context, x: Tensor, *, axes: Ints) -> Tensor:
    """Drop those of the axes that have size 1, and leave the others."""
    if x.rank == 0:
        return x
    dropped = [axis for axis in axes if not cx.prove(ne(x.shape[cx.axis(axis, x.rank)], 1))]
    if not all(cx.prove(eq(x.shape[axis], 1)) for axis in dropped):
        raise UnresolvedError("the rank depends on which sizes are 1")
    return squeeze(cx, x, vector_of(*dropped))
