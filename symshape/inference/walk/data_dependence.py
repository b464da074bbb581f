"""Telling sizes that depend on data from sizes that the engine lost track of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from xdsl.ir import OpResult, SSAValue

from symshape.ir import SymOp, Tensor, Type
from symshape.rules.constants import element_count, shape_of, unknown_op

_READ_NO_DATA = (shape_of, element_count, unknown_op)


def is_fully_known(given: Type) -> bool:
    return isinstance(given, Tensor) and given.contents is not None and None not in given.contents


def depends_on_data(values: Iterable[SSAValue], types: Mapping[SSAValue, Type]) -> bool:
    """Whether the elements of any of these values come from an input's elements, or from chance."""
    work, seen = list(values), set()
    while work:
        if (value := work.pop()) in seen:
            continue
        seen.add(value)
        if is_fully_known(types[value]):
            continue
        if not isinstance(value, OpResult) or not isinstance(value.op, SymOp) or value.op.declaration.traits.random:
            return True
        if value.op.declaration not in _READ_NO_DATA:
            work += value.op.operands
    return False
