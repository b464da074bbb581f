"""The dialect, as xDSL registers it."""

from xdsl.ir import Dialect, Operation

from symshape.ir.literals import Literal
from symshape.ir.registry import BUILT_IN, REGISTRY
from symshape.ir.structure import STRUCTURE_OPS
from symshape.ir.types import OpaqueType, OptionalType, SequenceType, Tensor

USER_OPS: dict[str, type[Operation]] = {}
"""The ops of users' own dialects that were given a rule, so that program text may use them."""


def sym_dialect() -> Dialect:
    """Return the dialect with every op that is declared so far. Import `symshape.rules` first."""
    declarations = dict.fromkeys([*BUILT_IN.values(), *REGISTRY.values()])
    ops: list[type[Operation]] = [*STRUCTURE_OPS, *(declaration.op_class for declaration in declarations)]
    return Dialect("sym", ops, [Tensor, SequenceType, OptionalType, OpaqueType, Literal])
