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
_MAX_RANK_ERROR = 3


def with_doubts(op: SavedOp, types: Mapping[int, SavedType]) -> SavedOp:
    """Return the op with its results' types marked, given those of the values before it."""
    kind = op.name.removesuffix("_")
    operands = [types[value_id] for value_id in op.operands if value_id in types]
    has_false_dtype = kind != "cast" and any(operand.may_have_false_dtype for operand in operands)
    if kind in _FALSE_DTYPES or (kind in _FLOATS_OF_INTEGERS and any(x.dtype in INTEGERS for x in operands)):
        has_false_dtype = True
    rank_errors = _rank_errors(op, kind, operands)
    if not has_false_dtype and not rank_errors:
        return op

    def marked(saved: SavedType) -> SavedType:
        items = tuple(map(marked, saved.items))
        return saved._replace(may_have_false_dtype=has_false_dtype, rank_errors=rank_errors, items=items)

    return op._replace(results=tuple(result._replace(type=marked(result.type)) for result in op.results))


def _rank_errors(op: SavedOp, kind: str, operands: list[SavedType]) -> frozenset[int]:
    if kind == "reshape":
        return frozenset()
    inherited = {0}.union(*(operand.rank_errors for operand in operands))
    own = [0, -1] if kind == "slogdet" else [0]
    if kind == "squeeze" and operands and op.results:
        # Paddle saves a dynamic axis as gone, and keeps it at run time unless its size is 1.
        own += range(1 + operands[0].dims.count(-1) - op.results[0].type.dims.count(-1))
    return frozenset(error for a in inherited for b in own if 0 < abs(error := a + b) <= _MAX_RANK_ERROR)
