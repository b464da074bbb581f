"""Inferring an op of another dialect as a call of its translation, so that the op has one definition."""

from __future__ import annotations

import pkgutil
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import Walker
from symshape.ir import Tensor, Type
from symshape.ir.declared import OTHER, Declared, declared_by
from symshape.ir.provenance import values_defined_by

_EXPAND = "symshape.importers.mlir.in_place:expand"
"""Found by name, as importers lie above inference, and load only when a program needs them."""


class Passed(NamedTuple):
    """A value that an op reads, with what a translator may know of it."""

    value: SSAValue
    type: Declared
    elements: tuple[int, ...] | None


class Expansion(NamedTuple):
    body: Block
    values: Mapping[SSAValue, SSAValue]
    """What stands there for each of the program's values."""


Expansions = dict[Hashable, Expansion | None]
"""Walks of one program share them, so that a fact has the same source in each."""


def infer_expanded(walker: Walker, op: Operation, expansions: Expansions) -> Sequence[Type] | None:
    """Return None for an op that has no translation."""
    ops = list(op.walk())
    defined = [value for inner in ops for value in values_defined_by(inner)]
    own = set(defined)
    read = list(dict.fromkeys(value for inner in ops for value in inner.operands if value not in own))
    frame = walker.frame
    operands = walker.operand_types(op, read)
    passed = [_passed(value, frame.types[value]) for value in read]
    key = (*passed, *map(_outline, ops))
    if key not in expansions:
        expansions[key] = pkgutil.resolve_name(_EXPAND)(op, passed, walker.functions)
    if (expansion := expansions[key]) is None:
        return None

    callee = frame.calls[op] = Frame(expansion.body, caller=(frame, op), passed=read, is_expansion=True)
    with walker.inside(walker.scope, callee):
        results = walker.run_block(expansion.body, operands)
    for value in defined[len(op.results) :]:
        found = callee.types.get(expansion.values.get(value, value))
        declared = declared_by(value.type)
        if found is not None and declared is not None and declared.sizes != ():  # a scalar body may run on tensors
            frame.types[value] = found
    return results


def _passed(value: SSAValue, found: Type) -> Passed:
    declared = declared_by(value.type) or OTHER
    if not isinstance(found, Tensor) or found.dims is None:
        return Passed(value, declared, None)
    fixed = tuple(size if isinstance(size, int) else None for size in found.dims)
    integers = tuple(element for element in found.contents or () if isinstance(element, int))
    if found.dtype and integers and len(integers) == len(found.contents or ()):
        return Passed(value, Declared(found.dtype, fixed), integers)
    return Passed(
        value, Declared(declared.dtype or found.dtype, fixed if declared.sizes is None else declared.sizes), None
    )


def _outline(op: Operation) -> Hashable:
    """All of an op that a rewrite may change."""
    types = (value.type for value in values_defined_by(op))
    return op, op.location, *op.operands, *types, *op.attributes.items(), *op.properties.items()
