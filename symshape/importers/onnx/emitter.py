"""Appending ops for a model, whose thousands of nodes have only a few distinct attributes and constants."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike
from xdsl.ir import Attribute, SSAValue

from symshape.ir import REGISTRY, Builder, Op, Payload
from symshape.ir.builder import encode
from symshape.ir.literals import Literal


class Emitter:
    def __init__(self) -> None:
        self.builder = Builder()
        self._encoded: dict[Hashable, tuple[dict[str, Attribute], int]] = {}
        self._payloads: dict[Hashable, Payload] = {}
        self._constant_op = REGISTRY["constant"].op_class

    def add(
        self, declaration: Op[..., Any], operands: Sequence[Any], settings: Mapping[str, Any]
    ) -> Sequence[SSAValue]:
        """Like `Builder.add`, but each set of attributes is encoded once."""
        if not all(operands):
            return self.builder.add(declaration, *operands, **settings)
        try:
            encoded = self._encoded.get(key := (declaration, len(operands), *settings.items()))
        except TypeError:  # a list or an array among the settings
            return self.builder.add(declaration, *operands, **settings)
        if encoded is None:
            encoded = self._encoded[key] = encode(declaration, operands, settings)[1:]
        return self.builder.append(declaration.op_class, operands, encoded[0].copy(), encoded[1]).results

    def constant(self, value: Payload | ArrayLike, dtype: str | None = None) -> SSAValue:
        payload = value if isinstance(value, Payload) else self._payload(value, dtype)
        return self.builder.append(self._constant_op, (), {"value": Literal(payload)}, 1).results[0]

    def _payload(self, value: ArrayLike, dtype: str | None) -> Payload:
        if not isinstance(value, int | float | tuple | list):
            return Payload.of(value, dtype)
        key = dtype, repr(value)  # the text tells 1 from 1.0 and True, and 0.0 from -0.0
        if (payload := self._payloads.get(key)) is None:
            payload = self._payloads[key] = Payload.of(value, dtype)
        return payload
