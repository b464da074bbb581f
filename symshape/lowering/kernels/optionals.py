"""Kernels on values that may be missing, which are None then."""

from __future__ import annotations

from typing import Any

from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, implements
from symshape.lowering.kernels.arrays import Array, xp


@implements("optional_of", extra_dtypes=ANY_DTYPE)
def optional_of(x: Any = None, *, element: str | None = None) -> Any:
    return x


@implements("optional_has_element", extra_dtypes=ANY_DTYPE)
def optional_has_element(x: Any) -> Array:
    return xp.asarray(x is not None)


@implements("optional_get_element", extra_dtypes=ANY_DTYPE)
def optional_get_element(x: Any) -> Any:
    if x is None:
        raise ValueError("the optional holds no value")
    return x
