"""The `sym` xDSL dialect: its types, how an op is declared, and how programs are built, read and printed."""

from symshape.ir.builder import Builder
from symshape.ir.context import Context, InvalidOpError, UnresolvedError
from symshape.ir.declaration import REGISTRY, Op, SymOp, op
from symshape.ir.literals import Payload
from symshape.ir.types import OpaqueType, OptionalType, SequenceType, Shape, Tensor, Type

__all__ = [
    "REGISTRY", "Builder", "Context", "InvalidOpError", "Op", "OpaqueType", "OptionalType", "Payload", "SequenceType",
    "Shape", "SymOp", "Tensor", "Type", "UnresolvedError", "op",
]  # fmt: skip
