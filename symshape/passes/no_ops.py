"""Which ops provably give back their first operand."""

from __future__ import annotations

from collections.abc import Callable

from xdsl.ir import SSAValue

from symshape.inference import Analysis
from symshape.ir import SymOp


def _operand(op: SymOp, position: int) -> SSAValue | None:
    return op.arguments[position] if position < len(op.arguments) else None


def _keeps_shape(analysis: Analysis, op: SymOp) -> bool:
    """Sizes that depend on data may be equal only because a later op demands it, which it would then cease to do."""
    x, y = op.operands[0], op.results[0]
    return not (analysis.depends_on_data(x) or analysis.depends_on_data(y)) and analysis.same_shape(x, y).proved


def _all_elements(analysis: Analysis, value: SSAValue, meets: str) -> bool:
    contents = None if analysis.depends_on_data(value) else analysis.contents(value)
    return contents is not None and all(n is not None and analysis.prove(f"({n}) {meets}") for n in contents)


def _is_whole_slice(analysis: Analysis, op: SymOp) -> bool:
    steps = _operand(op, 4)
    return _keeps_shape(analysis, op) and (steps is None or _all_elements(analysis, steps, ">= 1"))


def _keeps_dtype(analysis: Analysis, op: SymOp) -> bool:
    """A cast to an 8-bit float may saturate, even from the same dtype."""
    dtype = analysis.dtype(op.operands[0])
    return dtype is not None and dtype == analysis.dtype(op.results[0]) and not dtype.startswith("float8")


def _keeps_order(_analysis: Analysis, op: SymOp) -> bool:
    order = op.settings.get("perm")
    return order is not None and order == tuple(range(len(order)))


_TESTS: dict[str, Callable[[Analysis, SymOp], bool]] = {
    **dict.fromkeys(("reshape", "flatten", "as_matrix", "squeeze", "unsqueeze", "expand", "tile"), _keeps_shape),
    "cast": _keeps_dtype,
    "cast_like": _keeps_dtype,
    "concat": lambda _analysis, op: len(op.operands) == 1,
    "identity": lambda _analysis, _op: True,
    "pad": lambda analysis, op: _all_elements(analysis, op.operands[1], "== 0"),
    "slice": _is_whole_slice,
    "split": lambda analysis, op: len(op.results) == 1 and _keeps_shape(analysis, op),
    "transpose": _keeps_order,
}


def does_nothing(analysis: Analysis, op: SymOp) -> bool:
    test = _TESTS.get(op.declaration.name)
    return test is not None and test(analysis, op)
