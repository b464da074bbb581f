"""Kernels on values that may be missing, which are None then."""

from __future__ import annotations

from typing import Any

from symshape.lowering.kernels.arrays import Array, also_takes, xp


@also_takes("")
def optional_of(x: Any = None, *, element: str | None = None) -> Any:
    return x


@also_takes("")
def optional_has_element(x: Any) -> Array:
    return xp.asarray(x is not None)


@also_takes("")
def optional_get_element(x: Any) -> Any:
    if x is None:
        raise ValueError("the optional holds no value")
    return x
