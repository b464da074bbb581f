"""Which saved types may be false. Paddle works out each from those before it, so a false one spreads."""

from __future__ import annotations

from collections.abc import Mapping

from symshape.importers.paddle.saved import SavedOp, SavedType
from symshape.ir.dtypes import INTEGERS

_FALSE_DTYPES = frozenset({
    "crf_decoding", "ctc_align", "dequantize_abs_max", "dequantize_log", "edit_distance", "generate_proposals",
    "matrix_rank", "matrix_rank_tol", "unique_consecutive", "viterbi_decode",
})  # fmt: skip
_FLOATS_OF_INTEGERS = frozenset({"exp", "expm1", "log", "log10", "log1p", "log2"})
_SETTLED_BY = {"cast": "dtype", "reshape": "rank"}


def with_doubts(op: SavedOp, types: Mapping[int, SavedType]) -> SavedOp:
    """Return the op with its results' types marked, given those of the values before it."""
    kind = op.name.removesuffix("_")
    operands = [types[value_id] for value_id in op.operands if value_id in types]
    doubts = {doubt for operand in operands for doubt in operand.doubts} - {_SETTLED_BY.get(kind)}
    if kind in _FALSE_DTYPES or (kind in _FLOATS_OF_INTEGERS and any(x.dtype in INTEGERS for x in operands)):
        doubts.add("dtype")
    if kind == "slogdet" or (kind == "squeeze" and _squeezes_dynamic_size(op, operands)):
        doubts.add("rank")
    if not doubts:
        return op

    def marked(saved: SavedType) -> SavedType:
        return saved._replace(doubts=frozenset(doubts), items=tuple(map(marked, saved.items)))

    return op._replace(results=tuple(result._replace(type=marked(result.type)) for result in op.results))


def _squeezes_dynamic_size(op: SavedOp, operands: list[SavedType]) -> bool:
    """Paddle saves such an axis as gone, and keeps it at run time unless its size is 1."""
    return any(x.dims.count(-1) > y.type.dims.count(-1) for x, y in zip(operands, op.results[:1], strict=False))
