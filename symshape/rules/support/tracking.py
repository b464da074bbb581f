"""Moving known contents and index patterns through ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeGuard, cast

import numpy as np
from numpy.typing import NDArray

from symshape.dims import Dim, Expr, all_of, any_of, eq, ge, implies, le, lt, maximum, minimum
from symshape.ir import Context, Shape, Tensor
from symshape.ir.contents import Element, Extremes, Progression
from symshape.ir.dtypes import INTEGERS
from symshape.limits import MAX_CONTENTS

Objects = NDArray[np.object_]
Range = tuple[Dim, Dim]

MAX_CHOICES = 4
"""A size that is picked from more than this many is too long a formula to be of use."""


def is_small(shape: Sequence[Dim]) -> TypeGuard[Sequence[int]]:
    """Whether a tensor of this shape may have its contents listed."""
    sizes: list[int] = [size for size in shape if isinstance(size, int)]
    return len(sizes) == len(shape) and int(prod(size or 1 for size in sizes)) <= MAX_CONTENTS


def vector_of(*elements: Dim) -> Tensor:
    """Return the operand that lists these sizes or axes, for a rule that builds on another."""
    return Tensor("int64", [len(elements)], elements)


def as_array(x: Tensor) -> Objects:
    """Return a small tensor's elements as an object array, in which NumPy can slice, reshape and join them."""
    shape = cast("tuple[int, ...]", x.shape)
    if x.contents is None:
        return np.empty(shape, object)
    return np.fromiter(x.contents, object, len(x.contents)).reshape(shape)  # `array` would take a Ratio for a row


def moved(shape: Sequence[Dim], move: Callable[..., Any], *operands: Tensor) -> list[Element] | None:
    """Return the contents of a result that `move` makes by rearranging the operands' arrays."""
    if all(x.contents is None for x in operands) or not is_small(shape):
        return None
    if not all(x.dims is not None and is_small(x.dims) for x in operands):
        return None
    if 0 in shape:
        return []
    result = move(*map(as_array, operands))
    return cast("list[Element]", result.ravel().tolist()) if isinstance(result, np.ndarray) else [result]


def spread(x: Tensor, shape: Sequence[int]) -> Sequence[Element]:
    """Return a small tensor's elements, broadcast to a small shape."""
    count = prod(shape)
    if x.contents is None or len(x.contents) == 1:
        return (x.contents or (None,)) * count
    if len(x.contents) == count:
        return x.contents
    return cast("list[Element]", np.broadcast_to(as_array(x), shape).ravel().tolist())


def size_at(cx: Context, sizes: Sequence[Dim], index: Dim) -> Dim:
    """Return `sizes[index]` as a conditional dim. The index counts from the front, and is known to be in range."""
    *others, picked = sizes
    for position, size in enumerate(others):
        picked = cx.choose(eq(index, position), size, picked)
    return picked


def progression(x: Tensor, shape: Shape | None = None) -> Progression | None:
    """Return the progression that an integer tensor follows, after it is broadcast to `shape`."""
    found = x.pattern
    if not isinstance(found, Progression):
        if not x.contents or x.dtype not in INTEGERS or x.contents.count(first := x.contents[0]) < len(x.contents):
            return None
        if not isinstance(first, int | Expr):
            return None
        found = Progression(first, (0,) * x.rank)
    if shape is None:
        return found
    steps: list[Dim] = [0] * (len(shape) - x.rank)
    for step, size, wanted in zip(found.steps, x.shape, shape[len(steps) :], strict=True):
        if step != 0 and size not in (1, wanted):
            return None
        steps.append(0 if size == 1 else step)
    return Progression(found.start, tuple(steps))


def value_range(cx: Context, x: Tensor) -> Range | None:
    """Return the least and greatest element of an integer tensor that is not empty."""
    if x.contents:
        known = [element for element in x.contents if isinstance(element, int | Expr)]
        if len(known) == len(x.contents) and x.dtype in INTEGERS:
            return minimum(*known), maximum(*known)
    if isinstance(x.pattern, Extremes):
        return x.pattern.columns[0] if len(x.pattern.columns) == 1 else None
    if x.pattern is None:
        return None
    low = high = x.pattern.start
    for step, size in zip(x.pattern.steps, x.shape, strict=True):
        if cx.prove(ge(step, 0)):
            high += step * (size - 1)
        elif cx.prove(le(step, 0)):
            low += step * (size - 1)
        else:
            return None
    return low, high


def extremes(cx: Context, x: Tensor) -> Extremes | None:
    """Return what is left of a tensor's pattern after its elements are shuffled or repeated."""
    found = value_range(cx, x) if x.pattern else None
    return found and Extremes((found,))


def require_in_range(cx: Context, indices: Tensor, known: Range, size: Dim) -> None:
    """Demand that indices lie on an axis. The demand stands for an empty batch, but not for other empty indices."""
    if (inside := all_of(lt(known[1], size), ge(known[0], -size))) == 1:
        return
    lengths = [length for length in indices.shape if length != 1]
    has_batch = len(lengths) > 1 and isinstance(indices.shape[0], Expr)
    empties = [eq(length, 0) for length in lengths[has_batch:]]
    excuses = [empty for empty in empties if not cx.prove(implies(empty, inside))]
    cx.require(any_of(inside, *excuses), f"the indices {known[0]} to {known[1]} must lie on an axis of size {size}")
