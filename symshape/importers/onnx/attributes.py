"""A node's attributes as Python values."""

from __future__ import annotations

from typing import Any

from onnx import AttributeProto

from symshape.errors import InputError
from symshape.importers.onnx.signature import plain_type
from symshape.importers.onnx.tensors import Tensors

_KINDS_BY_FIELD = {
    "f": AttributeProto.FLOAT, "i": AttributeProto.INT, "s": AttributeProto.STRING, "t": AttributeProto.TENSOR,
    "floats": AttributeProto.FLOATS, "ints": AttributeProto.INTS, "strings": AttributeProto.STRINGS,
}  # fmt: skip
_INT = AttributeProto.INT
_INTS = AttributeProto.INTS
_TENSOR = AttributeProto.TENSOR


def attribute_value(proto: AttributeProto, kind: int, tensors: Tensors) -> Any:
    """Read an attribute of any kind but a graph. The commonest kinds come first."""
    if kind == _TENSOR:
        return tensors.dense(proto.t)
    if kind == _INT:
        return proto.i
    if kind == _INTS:
        return tuple(proto.ints[:])
    match kind:
        case AttributeProto.FLOAT:
            return proto.f
        case AttributeProto.FLOATS:
            return tuple(proto.floats)
        case AttributeProto.STRING:
            return _text(proto.s)
        case AttributeProto.STRINGS:
            return tuple(map(_text, proto.strings))
        case AttributeProto.TENSORS:
            return tuple(map(tensors.dense, proto.tensors))
        case AttributeProto.SPARSE_TENSOR:
            return tensors.sparse(proto.sparse_tensor)
        case AttributeProto.TYPE_PROTO:
            return plain_type(proto.tp)
        case AttributeProto.UNDEFINED:  # the oldest files leave the kind out
            for field, _ in proto.ListFields():
                if field.name in _KINDS_BY_FIELD:
                    return attribute_value(proto, _KINDS_BY_FIELD[field.name], tensors)
            raise InputError(f"the attribute {proto.name!r} has no value")
    return None  # lists of graphs, types or sparse tensors, which no standard op has


def _text(raw: bytes) -> str | bytes:
    """Custom ops keep binary data in strings. It stays bytes, which a translator that asks for text refuses."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw
