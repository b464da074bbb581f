"""A short hash of the attributes of an op that has no rule, by which `check` sees that they changed.

Like a snapshot's fingerprints, it leaves out what training changes.
"""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from math import prod

from symshape.ir import Payload, Type
from symshape.ir.dtypes import INDICES

_DIGITS = 12
_MOST_FLOATS = 8
"""A vector of floats up to this length may be a threshold or scales. A longer one is taken for weights."""


def digest_of(attributes: Mapping[str, object]) -> str | None:
    """Return None for an op without attributes."""
    if not attributes:
        return None
    return sha256(ascii(_plain(attributes)).encode()).hexdigest()[:_DIGITS]


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return [(name, _plain(value[name])) for name in sorted(value, key=str)]
    if isinstance(value, Payload):
        return value.dtype, value.shape, _elements_unless_weights(value)
    if isinstance(value, Type):
        return str(value)
    if not isinstance(value, tuple | list):
        return value
    if len(value) > _MOST_FLOATS and all(isinstance(item, float) for item in value):
        return "floats", len(value)
    return list(map(_plain, value))


def _elements_unless_weights(payload: Payload) -> object:
    count = prod(payload.shape)
    is_short = count == 1 or (len(payload.shape) == 1 and count <= _MOST_FLOATS)
    array = payload.available() if is_short or payload.dtype in INDICES else None
    return None if array is None else array.ravel().tolist()
