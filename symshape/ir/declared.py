"""What a builtin type of MLIR declares: a dtype, a rank and some static sizes. A scalar has rank 0."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from xdsl.dialects import builtin
from xdsl.ir import Attribute

from symshape.dims import Dim
from symshape.ir import dtypes
from symshape.ir.types import Tensor

_DTYPES = {
    "f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64", "f8E4M3FN": "float8_e4m3fn",
    "f8E4M3FNUZ": "float8_e4m3fnuz", "f8E5M2": "float8_e5m2", "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f8E8M0FNU": "float8_e8m0fnu", "f6E2M3FN": "float6_e2m3fn", "f6E3M2FN": "float6_e3m2fn",
    "f4E2M1FN": "float4_e2m1fn", "complex<f32>": "complex64", "complex<f64>": "complex128", "index": "int64",
    "i1": "bool", "si1": "bool", "ui1": "bool",
}  # fmt: skip


class Declared(NamedTuple):
    dtype: str | None
    sizes: tuple[int | None, ...] | None
    """None for a dynamic dim, or for all dims where the type is unranked."""

    def filled(self, dynamic: Callable[[int], Dim]) -> Tensor:
        """Return the tensor that has `dynamic(axis)` for each dynamic dim."""
        if self.sizes is None:
            return Tensor(self.dtype)
        return Tensor(self.dtype, [dynamic(axis) if size is None else size for axis, size in enumerate(self.sizes)])


OTHER = Declared(None, None)
"""Stands for a type of which nothing is known, such as a token's."""


def dtype_named(name: str) -> str | None:
    """Return the dtype for an element type such as `f32`. An integer without a sign is signed."""
    integer = re.fullmatch(r"(?:s|(u))?i(\d+)", name)
    dtype = _DTYPES.get(name) or (integer and f"{integer[1] or ''}int{integer[2]}")
    return dtype if dtype in dtypes.ALL else None


def declared_by(given: Attribute) -> Declared | None:
    """Read a builtin tensor, memref or scalar type. Any other type gives None."""
    if isinstance(given, builtin.TensorType | builtin.MemRefType):
        sizes = tuple(None if size == builtin.DYNAMIC_INDEX else size for size in given.get_shape())
        return Declared(dtype_named(str(given.element_type)), sizes)
    if isinstance(given, builtin.UnrankedTensorType | builtin.UnrankedMemRefType):
        return Declared(dtype_named(str(given.element_type)), None)
    dtype = dtype_named(str(given))
    return Declared(dtype, ()) if dtype or isinstance(given, builtin.IntegerType) else None
