"""The `sym` xDSL dialect: its types, how an op is declared, and how programs are built, read and printed."""

import symshape.ir.syntax.structure  # noqa: F401  (gives the classes their text)
from symshape.ir.builder import Builder
from symshape.ir.context import Context, InvalidOpError, UnresolvedError
from symshape.ir.declaration import Op, SymOp
from symshape.ir.literals import Payload
from symshape.ir.registry import BUILT_IN, REGISTRY, op
from symshape.ir.types import OpaqueType, OptionalType, SequenceType, Shape, Tensor, Type

__all__ = [
    "BUILT_IN", "REGISTRY", "Builder", "Context", "InvalidOpError", "Op", "OpaqueType", "OptionalType", "Payload",
    "SequenceType", "Shape", "SymOp", "Tensor", "Type", "UnresolvedError", "op",
]  # fmt: skip
