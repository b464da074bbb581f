"""ONNX's tensors as Payloads, whose elements are decoded only on demand."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, SparseTensorProto, TensorProto, numpy_helper

from symshape.errors import InputError, LimitError
from symshape.importers.onnx.element_types import CODES, dtype_name
from symshape.importers.onnx.external import ExternalData
from symshape.ir import Payload
from symshape.ir.dtypes import numpy_dtype
from symshape.limits import MAX_CONTENTS, MAX_FILE_BYTES

Array = NDArray[Any]
_PACKED_BITS = {
    "int2": 2, "uint2": 2, "int4": 4, "uint4": 4, "float4_e2m1fn": 4, "float6_e2m3fn": 6, "float6_e3m2fn": 6,
}  # fmt: skip


class Tensors:
    """One model's tensors. Small ones that are equal share a Payload, and so the results that inference remembers."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._shared: dict[Hashable, Payload] = {}

    def initializers(self, graph: GraphProto) -> list[tuple[str, Payload]]:
        dense = [(tensor.name, self.dense(tensor)) for tensor in graph.initializer]
        return dense + [(tensor.values.name, self.sparse(tensor)) for tensor in graph.sparse_initializer]

    def dense(self, tensor: TensorProto) -> Payload:
        code = tensor.data_type
        shape = tuple(tensor.dims[:])
        if prod(shape) <= MAX_CONTENTS and (raw := tensor.raw_data):
            if (payload := self._shared.get(key := (code, shape, raw))) is None:
                payload = self._shared[key] = _payload(code, shape, partial(_from_bytes, code, shape, raw))
            return payload
        if tensor.data_location == TensorProto.EXTERNAL:
            return _payload(code, shape, partial(self._load_external, ExternalData.of(tensor), code, shape))
        return _payload(code, shape, partial(_from_fields, tensor, shape))

    def sparse(self, tensor: SparseTensorProto) -> Payload:
        """Return the dense tensor that a sparse one stands for."""
        shape = tuple(tensor.dims)
        values = self.dense(tensor.values)
        indices = self.dense(tensor.indices)
        return _payload(CODES[values.dtype], shape, partial(_scattered, shape, values, indices))

    def _load_external(self, data: ExternalData, code: int, shape: tuple[int, ...]) -> Array:
        return _from_bytes(code, shape, data.read(self._path, _byte_count(code, shape)))


def _payload(code: int, shape: tuple[int, ...], load: Callable[[], Array]) -> Payload:
    if shape and min(shape) < 0:
        raise InputError(f"a constant cannot have the shape {list(shape)}")
    return Payload(dtype_name(code), shape, load)


def _byte_count(code: int, shape: tuple[int, ...]) -> int:
    dtype = dtype_name(code)
    return -(-prod(shape) * (_PACKED_BITS.get(dtype) or 8 * numpy_dtype(dtype).itemsize) // 8)


def _from_bytes(code: int, shape: tuple[int, ...], raw: bytes) -> Array:
    dtype = dtype_name(code)
    if len(raw) != (needed := _byte_count(code, shape)) or dtype == "object":
        raise InputError(f"a {dtype}{list(shape)} constant needs {needed} bytes, but has {len(raw)}")
    if dtype in _PACKED_BITS or not raw:
        return _decode(TensorProto(data_type=code, dims=shape, raw_data=raw))
    return np.frombuffer(raw, numpy_dtype(dtype)).reshape(shape)


def _from_fields(tensor: TensorProto, shape: tuple[int, ...]) -> Array:
    return _from_bytes(tensor.data_type, shape, raw) if (raw := tensor.raw_data) else _decode(tensor)


def _decode(tensor: TensorProto) -> Array:
    try:
        if tensor.data_type == TensorProto.STRING:  # NumPy's own strings, which onnx uses, lose trailing NULs
            return np.array([raw.decode() for raw in tensor.string_data], object).reshape(tensor.dims[:])
        return numpy_helper.to_array(tensor)
    except UnicodeDecodeError as error:
        raise InputError(f"the constant {tensor.name!r} holds {error.object!r:.60}, which is not UTF-8") from None
    except (ValueError, TypeError, KeyError, OverflowError, MemoryError):
        raise InputError(f"the elements of the constant {tensor.name!r} are missing or malformed") from None


def _scattered(shape: tuple[int, ...], values: Payload, indices: Payload) -> Array:
    if prod(shape) > MAX_FILE_BYTES:
        raise LimitError(f"a sparse constant may stand for {MAX_FILE_BYTES:,} elements at most")
    stored = values.load()
    positions = indices.load()
    try:
        dense = np.full(shape, "" if values.dtype == "object" else 0, stored.dtype)
        if positions.ndim == 1:
            dense.reshape(-1)[positions] = stored
        else:
            dense[tuple(positions.T)] = stored
    except (IndexError, TypeError, ValueError):
        raise InputError("a sparse constant's indices do not fit its values and its shape") from None
    return dense
