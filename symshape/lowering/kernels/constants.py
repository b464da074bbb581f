"""Ops that make tensors from sizes and scalars."""

import math
from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array, Fresh, Host, also_takes, xp
from symshape.lowering.kernels.checks import require


def sizes(*, value: int | tuple[int, ...], dtype: str = "int64") -> Fresh:
    return xp.asarray(np.array(value, np.int64).astype(dtype))


@also_takes("")
def identity(x: Any) -> Any:
    return x


@also_takes("")
def shape_of(x: Any, *, start: int = 0, end: int | None = None) -> Fresh:
    return xp.array(x.shape[start:end], np.int64)


@also_takes("")
def element_count(x: Any) -> Fresh:
    return xp.array(math.prod(x.shape), np.int64)


@also_takes("")
def full(shape: Host, value: Array) -> Fresh:
    return xp.broadcast_to(value.reshape(()), tuple(shape.ravel().tolist())).copy()


def arange(start: Host, stop: Host, step: Host) -> Fresh:
    first, last, delta = start.item(), stop.item(), step.item()
    require(delta != 0, "the step of a range cannot be 0")
    if start.dtype.kind in "iu":
        steps = xp.arange(max(-((first - last) // delta), 0), dtype=np.int64)
    else:
        steps = xp.arange(max(int(np.ceil((stop - start).item() / delta)), 0), dtype=np.float64)
    return xp.asarray(steps * delta + first, dtype=start.dtype)


def demand(condition: Array, *, what: str = "") -> None:
    require(bool(condition.all()), what or "a demanded condition does not hold")


@also_takes("")
def declared_as(x: Any, *, dtype: str | None = None, rank: int | None = None) -> None:
    """A sparse tensor's type is always inferred, and so has been checked."""
    if isinstance(x, xp.ndarray | np.generic):
        require(dtype in (None, x.dtype.name) and rank in (None, x.ndim), "a value is not as its file declares")
