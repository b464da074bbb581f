"""Ops that make tensors from sizes and scalars."""

import math
from typing import Any

import numpy as np

from symshape.ir import Tensor
from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.codegen.values import Value
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.checks import require


@implements("sizes", fresh=True)
def sizes(*, value: int | tuple[int, ...], dtype: str = "int64") -> Array:
    return xp.asarray(np.array(value, np.int64).astype(dtype))


@implements("identity", extra_dtypes=ANY_DTYPE)
def identity(x: Any) -> Any:
    return x


@implements("shape_of", fresh=True, extra_dtypes=ANY_DTYPE)
def shape_of(x: Any, *, start: int = 0, end: int | None = None) -> Array:
    return xp.array(x.shape[start:end], np.int64)


@implements("element_count", fresh=True, extra_dtypes=ANY_DTYPE)
def element_count(x: Any) -> Array:
    return xp.array(math.prod(x.shape), np.int64)


@implements("full", host=["shape"], fresh=True, extra_dtypes=ANY_DTYPE)
def full(shape: Array, value: Array) -> Array:
    return xp.broadcast_to(value.reshape(()), tuple(shape.ravel().tolist())).copy()


@implements("arange", host=["start", "stop", "step"], fresh=True)
def arange(start: Array, stop: Array, step: Array) -> Array:
    first = start.item()
    last = stop.item()
    delta = step.item()
    require(delta != 0, "the step of a range cannot be 0")
    if start.dtype.kind in "iu":
        steps = xp.arange(max(-((first - last) // delta), 0), dtype=np.int64)
    else:
        steps = xp.arange(max(int(np.ceil((last - first) / delta)), 0), dtype=np.float64)
    return xp.asarray(steps * delta + first, dtype=start.dtype)


@implements("demand", needless_if=lambda condition, what: condition.elements is not None)
def demand(condition: Array, *, what: str = "") -> None:
    require(bool(condition.all()), what or "a demanded condition does not hold")


def _is_inferred(x: Value, dtype: str | None, rank: int | None) -> bool:
    """The rule has compared what inference knows with what is declared."""
    has_rank = isinstance(x.type, Tensor) and x.type.dims is not None
    return (dtype is None or x.dtype is not None) and (rank is None or has_rank)


@implements("declared_as", extra_dtypes=ANY_DTYPE, needless_if=_is_inferred)
def declared_as(x: Any, *, dtype: str | None = None, rank: int | None = None) -> None:
    """A sparse tensor's type is always inferred, and so has been checked."""
    if isinstance(x, xp.ndarray | np.generic):
        require(dtype in (None, x.dtype.name) and rank in (None, x.ndim), "a value is not as its file declares")


@implements("warn", needless_if=lambda text: True)
def warn(*, text: str) -> None:
    """The warning is for the report alone."""


@implements("runtime_needs", needless_if=lambda condition, refused: True)
def runtime_needs(condition: Array, *, refused: str) -> None:
    """The assumption is checked on entry, with the others."""
