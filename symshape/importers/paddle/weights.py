"""The `.pdiparams` file: one nameless record per weight, in the order of their names."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from symshape import files
from symshape.errors import InputError
from symshape.importers.paddle.saved import SavedType
from symshape.ir.dtypes import numpy_dtype
from symshape.limits import MAX_RANK

_HEADER = struct.Struct("<IQIi")
"""A version, the number of LoD levels, another version, and the length of the descriptor."""
_MAX_DESCRIPTOR_BYTES = 11 * (MAX_RANK + 1)
_DTYPE_TAG = 0x08
_DIM_TAG = 0x10
_DTYPE_CODES = {
    0: "bool", 1: "int16", 2: "int32", 3: "int64", 4: "float16", 5: "float32", 6: "float64", 20: "uint8", 21: "int8",
    22: "bfloat16", 23: "complex64", 24: "complex128", 32: "float8_e4m3fn", 33: "float8_e5m2",
}  # fmt: skip


class Weights:
    """Reads each weight when it is asked for, so that shapes need no weights file."""

    def __init__(self, program: Path | None, declared: Mapping[str, SavedType]) -> None:
        self._program = program if program is not None and program.is_file() else None
        self._folder = None if self._program is None else self._program.absolute().parent
        self._declared = declared

    def load(self, name: str) -> NDArray[Any]:
        if isinstance(offsets := self._offsets, InputError):
            raise InputError(str(offsets))
        dims = self._declared[name].dims
        dtype = numpy_dtype(str(self._declared[name].dtype))
        with files.opened(self._path) as stream:
            stream.seek(offsets[name])
            data = self._read(stream, prod(dims) * dtype.itemsize, name)
        return np.frombuffer(data, dtype).reshape(dims)

    @cached_property
    def _path(self) -> Path:
        if self._program is None or self._folder is None:
            raise InputError("the weights are missing: they are read from NAME.pdiparams beside the file NAME.json")
        for suffix in (".pdiparams", ".PDIPARAMS"):
            if (path := self._folder / f"{self._program.stem}{suffix}").is_file():
                return path
        raise InputError(f"the weights are missing: there is no file {self._program.with_suffix('.pdiparams')}")

    @cached_property
    def _offsets(self) -> dict[str, int] | InputError:
        """Where each weight's elements start. A failure is kept too, as inference asks for every small weight."""
        try:
            with files.opened(self._path) as stream:
                return self._index(stream, self._path.stat().st_size)
        except InputError as error:
            return error

    def _index(self, stream: BinaryIO, size: int) -> dict[str, int]:
        if stream.read(23) == b"version https://git-lfs":
            raise InputError(f"{self._path} is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")
        offsets = {}
        end = 0
        for name in sorted(self._declared, key=lambda name: name.encode(errors="replace")):
            stream.seek(end)
            wanted = self._declared[name]
            dtype, dims = self._describe(stream, name)
            if (dtype, dims) != (wanted.dtype, wanted.dims):
                raise InputError(
                    f"{self._path} is not this program's: it holds {dtype}{list(dims)} "
                    f"where the weight {name!r} is {wanted.dtype}{list(wanted.dims)}"
                )
            offsets[name] = stream.tell()
            end = offsets[name] + prod(dims) * numpy_dtype(dtype).itemsize
            if end > size:
                raise self._truncated(name)
        if end < size:
            raise InputError(f"{self._path} is not this program's: it holds more than the {len(offsets)} weights")
        return offsets

    def _describe(self, stream: BinaryIO, name: str) -> tuple[str, tuple[int, ...]]:
        """Read a record's dtype and dims, which are a protobuf message."""
        *versions_and_levels, length = _HEADER.unpack(self._read(stream, _HEADER.size, name))
        if not any(versions_and_levels) and 0 < length <= _MAX_DESCRIPTOR_BYTES:
            numbers = list(_varints(self._read(stream, length, name)))
            tags = numbers[::2]
            fields = numbers[1::2]
            if tags == [_DTYPE_TAG] + [_DIM_TAG] * (len(fields) - 1) and fields and fields[0] in _DTYPE_CODES:
                return _DTYPE_CODES[fields[0]], tuple(fields[1:])
        raise InputError(f"{self._path} is damaged, or no file of Paddle weights: cannot read the record of {name!r}")

    def _read(self, stream: BinaryIO, count: int, name: str) -> bytes:
        if len(data := stream.read(count)) < count:
            raise self._truncated(name)
        return data

    def _truncated(self, name: str) -> InputError:
        return InputError(f"{self._path} is truncated: it ends before the weight {name!r} does")


def _varints(data: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
