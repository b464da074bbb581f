"""ATen's type promotion."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from symshape.ir.dtypes import COMPLEX, FLOATS, INTEGERS

TENSOR = 0
SCALAR = 1
NUMBER = 2
"""Kinds of operand. A tensor of rank 0, and after it a Python number, counts only if its category is higher."""

REAL_PARTS = {"complex64": "float32", "complex128": "float64"}


def category(dtype: str) -> int:
    return next((number for number, group in enumerate((INTEGERS, FLOATS, COMPLEX), 1) if dtype in group), 0)


def complex_of(dtype: str) -> str:
    return "complex128" if dtype in ("float64", "complex128") else "complex64"


def promoted(a: str, b: str) -> str:
    low, high = sorted((a, b), key=category)
    if low == high or (category(low) < category(high) and low not in FLOATS):
        return high
    # NumPy has no bfloat16, which meets any other float in float32 or above.
    return np.promote_types(*(dtype.replace("bfloat16", "float32") for dtype in (a, b))).name


def result_type(operands: Iterable[tuple[int, str]]) -> str:
    """Return the dtype in which operands of these kinds and dtypes meet."""
    by_kind: dict[int, list[str]] = {}
    for kind, dtype in sorted(operands):
        by_kind.setdefault(kind, []).append(dtype)
    result, *lesser = (reduce(promoted, dtypes) for dtypes in by_kind.values())
    for dtype in lesser:
        if category(dtype) > category(result):
            result = complex_of(result) if result in FLOATS else dtype
    return result


def accumulator(dtype: str) -> str:
    """Return the dtype of a sum or a product."""
    return dtype if category(dtype) > 1 else "int64"
