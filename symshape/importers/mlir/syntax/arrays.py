"""The elements of `dense<...>` and `dense_resource<...>`, which are decoded only when they are needed."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symshape.errors import InputError
from symshape.ir import Payload, dtypes

_ELEMENT = re.compile(r"[^\s,\[\]()]+")
_ALIGNMENT_BYTES = 4
"""A resource's blob starts with its alignment."""


def dense(body: str, dtype: str, shape: tuple[int, ...], place: str) -> Payload:
    def decode() -> NDArray[Any]:
        text = body.strip()
        return _from_bytes(_unhexed(text[1:-1]), dtype, prod(shape)) if text.startswith('"') else _listed(text, dtype)

    return _payload(decode, dtype, shape, place)


def resource(name: str, blobs: Mapping[str, str], dtype: str, shape: tuple[int, ...], place: str) -> Payload:
    """`blobs` is filled in later, as they end the file."""

    def decode() -> NDArray[Any]:
        if name not in blobs:
            raise ValueError(f"the file has no resource {name}")
        return _from_bytes(_unhexed(blobs[name])[_ALIGNMENT_BYTES:], dtype, prod(shape))

    return _payload(decode, dtype, shape, place)


def number(text: str, dtype: str) -> Any:
    """In hex, a float is given by its bits. An integer without a sign of its own may be written with either."""
    if text in ("true", "false"):
        return text == "true"
    is_hex = "x" in text
    if dtype in dtypes.FLOATS:
        kind = dtypes.numpy_dtype(dtype)
        return float(np.frombuffer(int(text, 16).to_bytes(kind.itemsize, "little"), kind)[0] if is_hex else text)
    whole = int(text, 16 if is_hex else 10)
    if dtype == "bool":
        return whole != 0
    low, high = dtypes.integer_range(dtype)
    return (whole - low) % (high - low + 1) + low


def _payload(decode: Callable[[], NDArray[Any]], dtype: str, shape: tuple[int, ...], place: str) -> Payload:
    @cache
    def load() -> NDArray[Any]:
        try:
            elements = decode()
            return np.broadcast_to(elements[0], shape) if elements.size == 1 else elements.reshape(shape)
        except (ValueError, OverflowError, IndexError) as error:
            raise InputError(f"{place}: the elements are no {dtype}{list(shape)} ({error})") from None

    return Payload(dtype, shape, load)


def _unhexed(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def _from_bytes(data: bytes, dtype: str, count: int) -> NDArray[Any]:
    if dtype != "bool":
        return np.frombuffer(data, dtypes.numpy_dtype(dtype))
    codes = np.frombuffer(data, np.uint8)
    is_packed = len(data) != count and data not in (b"\x00", b"\xff")
    return (np.unpackbits(codes, bitorder="little")[:count] if is_packed else codes).astype(bool)


def _listed(text: str, dtype: str) -> NDArray[Any]:
    part = {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)
    with np.errstate(over="ignore"):
        parts = np.array([number(element, part) for element in _ELEMENT.findall(text)], dtypes.numpy_dtype(part))
    return parts.view(dtypes.numpy_dtype(dtype))
