"""A builder that takes Python's numbers and lists as operands, and knows which values the program spells out."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from math import prod
from typing import Any, TypeAlias

from numpy.typing import ArrayLike
from xdsl.ir import SSAValue

from symshape.ir import Builder, Op, Payload, SymOp
from symshape.ir.literals import Literal
from symshape.limits import MAX_CONTENTS
from symshape.rules.constants import constant, identity

Operand: TypeAlias = SSAValue | int | float | Sequence[int] | None
"""A list becomes an int64 constant, and so does an integer that has no dtype peer. None is left out."""

_NUMBERS = frozenset({int, float})
_PYTHON_VALUES = _NUMBERS | {bool, list, tuple, range}


class Emitter(Builder):
    def __init__(self, *, lossless: bool = False) -> None:
        """With `lossless`, a number that does not fit the dtype that it takes is a contradiction."""
        super().__init__()
        self._lossless = lossless
        self._payloads: dict[Hashable, Payload] = {}

    def build(
        self, declaration: Op[..., Any], operands: Sequence[Any], attributes: Mapping[str, Any]
    ) -> Sequence[SSAValue]:
        if not _PYTHON_VALUES.isdisjoint(map(type, operands)):
            operands = self._as_values(declaration, operands)
        return Builder.build(self, declaration, operands, attributes)

    def _as_values(self, declaration: Op[..., Any], operands: Sequence[Any]) -> tuple[SSAValue | None, ...]:
        values = [self._as_value(operand) for operand in operands]
        for group in declaration.traits.dtype_peers:
            given = [at for at in declaration.positions_of(group, len(operands)) if operands[at] is not None]
            numbers = [at for at in given if type(operands[at]) in _NUMBERS]
            tensors = [values[at] for at in given if at not in numbers]
            for at in numbers if tensors else ():
                values[at] = self.one("cast_like", values[at], tensors[0], lossless=self._lossless)
        return tuple(values)

    def _as_value(self, operand: Any) -> SSAValue | None:
        if isinstance(operand, list | tuple | range):
            return self.constant(list(operand), "int64")
        return self.constant(operand) if isinstance(operand, int | float) else operand

    def constant(self, value: Payload | ArrayLike, dtype: str | None = None) -> SSAValue:
        payload = value if isinstance(value, Payload) else self._payload(value, dtype)
        (result,) = self.append(constant.op_class, (), {"value": Literal(payload)}, 1).results
        return result

    def _payload(self, value: ArrayLike, dtype: str | None) -> Payload:
        """Equal constants share a payload, and so the results that inference remembers."""
        if not isinstance(value, int | float | tuple | list):
            return Payload.of(value, dtype)
        key = dtype, repr(value)  # the text tells 1 from 1.0 and True, and 0.0 from -0.0
        if key not in self._payloads:
            self._payloads[key] = Payload.of(value, dtype)
        return self._payloads[key]


def payload_of(value: SSAValue) -> Payload | None:
    """Return the constant that a value is, if it is one."""
    op = value.owner
    while isinstance(op, SymOp) and op.declaration is identity:
        op = op.operands[0].owner
    if isinstance(op, SymOp) and op.declaration is constant:
        payload: Payload = op.given_attributes["value"]
        return payload
    return None


def spelled_elements(value: SSAValue) -> list[Any] | None:
    """Return a short constant's elements, in row-major order."""
    payload = payload_of(value)
    if payload is None or prod(payload.shape) > MAX_CONTENTS or (array := payload.available()) is None:
        return None
    return list(array.ravel().tolist())
