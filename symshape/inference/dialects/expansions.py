"""Inferring an op of another dialect as a call of its translation, so that the op has one definition."""

from __future__ import annotations

import pkgutil
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ArrayAttr, SymbolRefAttr
from xdsl.ir import Block, Operation, SSAValue

from symshape.inference.dialects.regions import read_from_outside, types_in_regions
from symshape.inference.walk.context import RuleContext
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


Expansions = dict[Hashable, Block | None]
"""Walks of one program share them, so that a fact has the same source in each."""


def infer_expanded(walker: Walker, op: Operation, cx: RuleContext, expansions: Expansions) -> Sequence[Type] | None:
    """Return None for an op that has no translation."""
    frame = walker.frame
    read = read_from_outside(list(op.walk()))
    operands = walker.operand_types(op, read)
    passed = [_passed(value, frame.types[value]) for value in read]
    functions = _functions_reached(op, walker.functions)
    key = (*passed, *(_outline(inner) for whole in (op, *functions.values()) for inner in whole.walk()))
    if key not in expansions:
        expansions[key] = pkgutil.resolve_name(_EXPAND)(op, passed, functions)
    if (body := expansions[key]) is None:
        return None

    expansion = Frame(body, caller=(frame, op), passed=dict(zip(body.args, read, strict=True)), is_expansion=True)
    frame.calls[op] = expansion
    with walker.inside(walker.scope, expansion):
        results = walker.run_block(body, operands)
    frame.types.update(types_in_regions(cx, expansion))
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


def _functions_reached(op: Operation, functions: Mapping[str, Operation]) -> dict[str, Operation]:
    """A translation may rest on the body of any function that the op names, or that one of those does."""
    reached: dict[str, Operation] = {}
    waiting = [op]
    while waiting:
        for name in _symbols_named_in(waiting.pop()):
            if name in functions and name not in reached:
                reached[name] = functions[name]
                waiting.append(functions[name])
    return reached


def _symbols_named_in(op: Operation) -> Iterator[str]:
    for inner in op.walk():
        for attribute in (*inner.attributes.values(), *inner.properties.values()):
            parts = attribute.data if isinstance(attribute, ArrayAttr) else [attribute]
            yield from (part.root_reference.data for part in parts if isinstance(part, SymbolRefAttr))


def _outline(op: Operation) -> Hashable:
    """All of an op that a rewrite may change."""
    blocks = (block for region in op.regions for block in region.blocks)
    types = (value.type for value in values_defined_by(op))
    return op, op.location, *op.operands, *blocks, *types, *op.attributes.items(), *op.properties.items()
