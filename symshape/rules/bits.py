"""Ops that read a tensor's bits in another way."""

import re
from typing import Literal

from symshape.dims import Dim, ceildiv
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import BOOL, NUMBERS
from symshape.rules.joining import replaced
from symshape.rules.support.scalars import single_size

_CODES = frozenset({"uint8"})
_WORDS = frozenset({"uint8", "uint32"})


def _width(dtype: str) -> int:
    """A dtype's name holds its number of bits. A bool takes a byte."""
    digits = re.search(r"\d+", dtype)
    return int(digits[0]) if digits else 8


@op
def bit_cast(cx: Context, x: Tensor, *, dtype: str) -> Tensor:
    """Read each element's bits as another dtype of the same width."""
    cx.dtype(Tensor(dtype), among=NUMBERS | BOOL)
    if source := cx.dtype(x, among=NUMBERS | BOOL):
        cx.check(_width(source) == _width(dtype), f"{source} and {dtype} must have the same number of bits")
    return x.like(dtype)


def _word_count(cx: Context, codes: Dim, radix: int, group_size: int, word: str) -> Dim:
    cx.check(2 <= radix <= 256, f"the radix must be from 2 to 256, not {radix}")
    cx.check(0 < group_size < 63 and radix**group_size < 2**63, "a group must have a code, and fit into 63 bits")
    return ceildiv(ceildiv(codes, group_size) * (radix**group_size - 1).bit_length(), _width(word))


@op
def pack(
    cx: Context,
    x: Tensor,
    *,
    radix: int,
    group_size: int = 1,
    axis: int = -1,
    dtype: Literal["uint8", "uint32"] = "uint8",
) -> Tensor:
    """Pack codes below `radix` into words along an axis. Each group of codes is one number, in as few bits as fit."""
    cx.dtype(x, among=_CODES)
    if x.dims is None:
        return Tensor(dtype)
    axis = cx.axis(axis, x.rank)
    return Tensor(dtype, replaced(x.shape, axis, _word_count(cx, x.shape[axis], radix, group_size, dtype)))


@op
def unpack(cx: Context, x: Tensor, count: Tensor, *, radix: int, group_size: int = 1, axis: int = -1) -> Tensor:
    """Undo `pack`, which was given `count` codes along the axis."""
    word = cx.dtype(x, among=_WORDS)
    if x.dims is None:
        return Tensor("uint8")
    axis = cx.axis(axis, x.rank)
    codes = single_size(cx, count, "the count")
    if word is not None:
        cx.equal(x.shape[axis], _word_count(cx, codes, radix, group_size, word), "numbers of words")
    return Tensor("uint8", replaced(x.shape, axis, codes))
