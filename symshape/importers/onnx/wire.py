"""Leaving a large file's weights where they are. Parsing would read them all, and copy them too.

Protobuf's encoding lets a reader skip a field unseen. Each large `raw_data` of an initializer is skipped, and replaced
by a reference to its place in the model's own file, so that it loads like any external data.
"""

from __future__ import annotations

from collections.abc import Callable

from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, StringStringEntryProto, TensorProto

LARGE_BYTES = 2**16
_VARINT = 0
_SIZED = 2
_FIXED_WIDTHS = {1: 8, 5: 4}

Rewrite = Callable[[int, int], bytes]
"""Given where a field's contents start and end, returns the encoded fields that replace it."""


def without_weights(data: bytes, file_name: str) -> bytes:
    def raw_data(start: int, end: int) -> bytes:
        place = {"location": file_name, "offset": str(start), "length": str(end - start)}
        entries = [StringStringEntryProto(key=key, value=value) for key, value in place.items()]
        return bytes(TensorProto(data_location=TensorProto.EXTERNAL, external_data=entries).SerializeToString())

    def initializer(start: int, end: int) -> bytes:
        tensor = _rewritten(data, start, end, TensorProto.RAW_DATA_FIELD_NUMBER, raw_data, last=True)
        return _field(GraphProto.INITIALIZER_FIELD_NUMBER, tensor)

    def graph(start: int, end: int) -> bytes:
        contents = _rewritten(data, start, end, GraphProto.INITIALIZER_FIELD_NUMBER, initializer)
        return _field(ModelProto.GRAPH_FIELD_NUMBER, contents)

    return _rewritten(data, 0, len(data), ModelProto.GRAPH_FIELD_NUMBER, graph)


def _rewritten(data: bytes, position: int, end: int, number: int, rewrite: Rewrite, *, last: bool = False) -> bytes:
    """Copy a message, with each large field of this number rewritten. With `last` it goes to the end, and so wins."""
    parts: list[bytes] = []
    moved: list[bytes] = []
    copied = position
    while position < end:
        field_start = position
        tag, position = _varint(data, position)
        if (kind := tag & 7) in _FIXED_WIDTHS:
            position += _FIXED_WIDTHS[kind]
        elif kind == _VARINT:
            position = _varint(data, position)[1]
        elif kind == _SIZED:
            size, start = _varint(data, position)
            position = start + size
            if tag >> 3 == number and size >= LARGE_BYTES and position <= end:
                parts.append(data[copied:field_start])
                destination = moved if last else parts
                destination.append(rewrite(start, position))
                copied = position
        else:
            raise DecodeError
    if position > end:
        raise DecodeError
    return b"".join([*parts, data[copied:end], *moved])


def _varint(data: bytes, position: int) -> tuple[int, int]:
    """Return a number, and where it ends."""
    value = 0
    for count, byte in enumerate(data[position : position + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, position + count + 1
    raise DecodeError


def _field(number: int, contents: bytes) -> bytes:
    header = [number << 3 | _SIZED]
    size = len(contents)
    while size > 127:
        header.append(size & 127 | 128)
        size >>= 7
    return bytes([*header, size]) + contents
