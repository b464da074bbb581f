"""Element types, under NumPy's and ml_dtypes' names."""

import re
from functools import cache
from typing import Any

import numpy as np

SIGNED = frozenset({"int2", "int4", "int8", "int16", "int32", "int64"})
UNSIGNED = frozenset({"uint2", "uint4", "uint8", "uint16", "uint32", "uint64"})
INTEGERS = SIGNED | UNSIGNED
FLOATS = frozenset({
    "float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz",
    "float8_e8m0fnu", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn",
})  # fmt: skip
COMPLEX = frozenset({"complex64", "complex128"})
BOOL = frozenset({"bool"})
STRINGS = frozenset({"object"})
INDICES = frozenset({"int32", "int64"})
REALS = INTEGERS | FLOATS
INEXACT = FLOATS | COMPLEX
NUMBERS = REALS | COMPLEX
ALL = NUMBERS | BOOL | STRINGS

_GROUPS = {"a float": FLOATS, "an integer": INTEGERS, "a complex number": COMPLEX, "a string": STRINGS}


def describe(dtypes: frozenset[str]) -> str:
    """Name a set of dtypes in a message: `a float or bool`."""
    groups = {name: group for name, group in _GROUPS.items() if group <= dtypes}
    return " or ".join([*groups, *sorted(dtypes.difference(*groups.values()))])


@cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    if name == "bool" or name == "object" or name in np.sctypeDict:
        return np.dtype(name)
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
    return dtype


def bits_of(name: str) -> int | None:
    """Return how many bits an element takes where narrow ones are packed, or None for a string."""
    if name in STRINGS:
        return None
    return 8 if name == "bool" else int(re.split(r"(\d+)", name)[1])


@cache
def integer_range(name: str) -> tuple[int, int]:
    bits = int(name.removeprefix("u").removeprefix("int"))
    return (0, 2**bits - 1) if name in UNSIGNED else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
