"""Conversions between dtypes."""

import numpy as np

from symshape.lowering.codegen.code import Code, fill
from symshape.lowering.codegen.inline import Use
from symshape.lowering.codegen.kernel_lookup import ANY_DTYPE, Refusal, implements
from symshape.lowering.codegen.spelling import dtype_code
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.targets import NUMPY_DTYPES

_FLOAT8_MAXIMA = {"float8_e4m3fn": 448, "float8_e4m3fnuz": 240, "float8_e5m2": 57344, "float8_e5m2fnuz": 57344}


def _inline_cast(use: Use) -> Code | None:
    is_plain = all(dtype in NUMPY_DTYPES and "complex" not in dtype for dtype in (use.x.dtype, use.result.dtype))
    return fill("{}.astype({})", use.x.code, dtype_code(use.result.dtype)) if is_plain else None


@implements("cast", fresh=True, extra_dtypes=ANY_DTYPE, refuses=[Refusal(dtypes=["object"])], inline_copy=_inline_cast)
def cast(x: Array, *, to: str, saturate: bool = True, rounding: str = "up") -> Array:
    dtype = np.dtype(to)
    if x.dtype == dtype:
        return x.copy()
    if x.dtype.kind == "c" and dtype.kind not in "bc":
        x = x.real
    values = in_working_precision(x)
    if to == "float8_e8m0fnu":
        return _as_power_of_two(values, saturate, rounding)
    if saturate and to in _FLOAT8_MAXIMA:
        values = np.asarray(values.astype(np.float64).clip(-_FLOAT8_MAXIMA[to], _FLOAT8_MAXIMA[to]))
    elif "int" in x.dtype.name and values.dtype.kind == "f":
        values = values.astype(np.int64)  # integers of under 8 bits came as floats, and must wrap like the others
    return values.astype(dtype)


@implements(
    "cast_like", fresh=True, extra_dtypes=ANY_DTYPE, refuses=[Refusal(dtypes=["object"])], inline_copy=_inline_cast
)
def cast_like(x: Array, like: Array, *, saturate: bool = True, rounding: str = "up", lossless: bool = False) -> Array:
    return cast(x, to=like.dtype.name, saturate=saturate, rounding=rounding)


def _as_power_of_two(x: Array, saturate: bool, rounding: str) -> Array:
    """The dtype holds `2**-127` to `2**127` and NaN, as a biased exponent."""
    magnitude = np.abs(x.astype(np.float64))
    fraction, exponent = np.frexp(np.clip(magnitude, 2.0**-130, 2.0**130))
    rounds_up = {"up": fraction > 0.5, "nearest": fraction >= 0.75}.get(rounding, False)
    biased = exponent + rounds_up + 126
    fits = ~np.isnan(magnitude) & (bool(saturate) | ((biased >= 0) & (biased <= 254)))
    return np.where(fits, np.clip(biased, 0, 254), 255).astype(np.uint8).view("float8_e8m0fnu")
