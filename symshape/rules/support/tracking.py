"""Moving known contents through ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeGuard, cast

import numpy as np
from numpy.typing import NDArray

from symshape.dims import Dim, eq
from symshape.ir import Context, Tensor
from symshape.ir.contents import Element
from symshape.limits import MAX_CONTENTS

Objects = NDArray[np.object_]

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
