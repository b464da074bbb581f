"""Where a value's elements come from, which tells a size that depends on data from one that the engine lost.

The answer is the union over all that flows into the value: through operands, out of regions and callees, and around
loops. It stops at known contents, whose symbols say the rest, and at operands that are read only for their shapes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntFlag

from xdsl.ir import BlockArgument, Operation, SSAValue

from symshape.constraints import SymbolTable
from symshape.dims import Dim, symbols_of
from symshape.inference.walk.state import Frame
from symshape.ir import SymOp, Tensor, Type
from symshape.ir.dtypes import INTEGERS
from symshape.ir.structure import LoopOp, yielded
from symshape.ir.types import UNKNOWN


class Source(IntFlag):
    DATA = 1
    """An input's elements, or chance."""
    SIZES = 2
    OPAQUE = 4
    """An op of which nothing is known."""


_ALL = Source.DATA | Source.SIZES | Source.OPAQUE
_Inflow = tuple[Frame, SSAValue, Source]
"""A value that flows into another, and which of its sources it passes on."""


def is_fully_known(given: Type) -> bool:
    return isinstance(given, Tensor) and given.contents is not None and None not in given.contents


def sources_of_dims(dims: Iterable[Dim], symbols: SymbolTable) -> Source:
    found = Source(0)
    for symbol in symbols_of(dims):
        info = symbols.get(symbol)
        is_data = info is not None and info.kind == "data" and not info.counts_iterations
        found |= Source.DATA | Source.SIZES if is_data else Source.SIZES
    return found


def sources_of(values: Iterable[SSAValue], frame: Frame, symbols: SymbolTable) -> Source:
    search = _Search(symbols)
    found = Source(0)
    for value in values:
        found |= search.run(frame, value)
    return found


def elements_read_by(op: Operation) -> list[SSAValue]:
    if not isinstance(op, SymOp):
        return list(op.operands)
    unread = op.declaration.positions_of(op.declaration.traits.shape_only, len(op.arguments))
    return [value for position, value in enumerate(op.arguments) if value is not None and position not in unread]


class _Search:
    """A depth-first search without recursion. Answers outside regions are kept, as no later round changes them."""

    def __init__(self, symbols: SymbolTable) -> None:
        self._symbols = symbols
        self._in_regions: dict[tuple[int, SSAValue], Source] = {}

    def run(self, frame: Frame, value: SSAValue) -> Source:
        stack: list[tuple[Frame, SSAValue, list[_Inflow] | None]] = [(frame, value, None)]
        while stack:
            owner, current, inflows = stack.pop()
            if inflows is not None:
                self._keep(owner, current, self._combined(owner, current, inflows))
            elif self._recall(owner, current) is None:
                self._in_regions[id(owner.steps), current] = Source(0)  # a loop that comes back here adds nothing
                inflows = [] if is_fully_known(_type_in(owner, current)) else list(_inflows(owner, current))
                stack.append((owner, current, inflows))
                stack += [(source_frame, source, None) for source_frame, source, _ in inflows]
        return self._recall(frame, value) or Source(0)

    def _recall(self, frame: Frame, value: SSAValue) -> Source | None:
        if value in frame.sources:
            return Source(frame.sources[value])
        return self._in_regions.get((id(frame.steps), value))

    def _keep(self, frame: Frame, value: SSAValue, found: Source) -> None:
        owner = value.owner
        if frame.caller is None and frame.body in (owner, owner.parent):
            frame.sources[value] = found
        else:
            self._in_regions[id(frame.steps), value] = found

    def _combined(self, frame: Frame, value: SSAValue, inflows: list[_Inflow]) -> Source:
        given = _type_in(frame, value)
        if isinstance(given, Tensor) and is_fully_known(given):
            return sources_of_dims(given.replace(dims=()).all_dims(), self._symbols)
        found = _own_sources(frame, value)
        for source_frame, source, passed in inflows:
            found |= (self._recall(source_frame, source) or Source(0)) & passed
        if Source.DATA in found and not (isinstance(given, Tensor) and given.dtype in INTEGERS):
            found &= ~Source.SIZES  # activations stay data, though a size may have scaled or masked them
        return found


def _type_in(frame: Frame, value: SSAValue) -> Type:
    """The rest of a loop's body has no types yet."""
    try:
        return frame.types[value]
    except KeyError:
        return UNKNOWN


def _own_sources(frame: Frame, value: SSAValue) -> Source:
    owner = value.owner
    if not isinstance(owner, Operation):
        return Source.DATA if owner is frame.body and frame.caller is None else Source(0)
    if not isinstance(owner, SymOp):
        return Source(0) if owner.regions or owner in frame.calls or owner.operands else Source.OPAQUE
    traits = owner.declaration.traits
    if traits.random:
        return Source.DATA
    if traits.opaque:
        return Source.OPAQUE
    return Source.SIZES if traits.shape_only and not elements_read_by(owner) else Source(0)


def _inflows(frame: Frame, value: SSAValue) -> Iterator[_Inflow]:
    if isinstance(value, BlockArgument):
        yield from _into_argument(frame, value)
    elif isinstance(op := value.owner, SymOp):
        yield from _into_declared(frame, op)
    elif isinstance(op, Operation):
        if (callee := frame.calls.get(op)) is not None:
            yield callee, yielded(callee.body)[op.results.index(value)], _ALL
        else:
            yield from _into_region_op(frame, op, op.results.index(value))


def _into_declared(frame: Frame, op: SymOp) -> Iterator[_Inflow]:
    """An operand that only says which elements are moved makes the result data, if it is data, but never a size."""
    traits = op.declaration.traits
    moved = op.operands_named(traits.moves)
    for operand in () if traits.opaque else elements_read_by(op):
        yield frame, operand, _ALL if not moved or operand in moved else ~Source.SIZES


def _into_argument(frame: Frame, argument: BlockArgument) -> Iterator[_Inflow]:
    if argument.block is frame.body:
        if frame.caller is not None:
            caller, call = frame.caller
            yield caller, call.operands[argument.index], _ALL
    elif (op := argument.block.parent_op()) is not None:
        yield from _into_region_op(frame, op, argument.index - 1)


def _into_region_op(frame: Frame, op: Operation, position: int) -> Iterator[_Inflow]:
    """What a branch or a loop gives at a position, and what steers it. Of other ops, all that goes in or is yielded."""
    blocks = [block for region in op.regions for block in region.blocks if block.last_op is not None]
    handed = [list(block.last_op.operands) for block in blocks if block.last_op is not None]
    if isinstance(op, LoopOp):
        steering = [op.limit, op.condition, handed[0][0]]
        flowing = [*op.carried[position : position + 1], handed[0][1 + position]]
    elif len(op.operands) == 1 and handed and not any(block.args for block in blocks):
        steering = list(op.operands)
        flowing = [value for values in handed for value in values[position : position + 1]]
    else:
        steering = []
        flowing = [*op.operands, *(value for values in handed for value in values)]
    yield from ((frame, value, ~Source.SIZES) for value in steering)
    yield from ((frame, value, _ALL) for value in flowing)
