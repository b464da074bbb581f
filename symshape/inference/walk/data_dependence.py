"""Where a value's elements come from, which tells a size that depends on data from one that the engine lost.

The answer is the union over all that flows into the value: through operands, out of regions and callees, and around
loops. It stops at known contents, whose symbols say the rest, and at operands that are read only for their shapes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from symshape.constraints import SymbolTable
from symshape.dims import Dim, symbols_of
from symshape.inference.walk.state import Frame, WalkState
from symshape.ir import SequenceType, SymOp, Tensor, Type
from symshape.ir.dtypes import BOOL, INTEGERS
from symshape.ir.structure import IfOp, LoopOp, yielded
from symshape.ir.types import UNKNOWN
from symshape.ir.xdsl_private import operands_of
from symshape.rules.support.tracking import is_small

DATA = "an input's elements, or chance"
SIZES = "sizes"
OPAQUE = "an op of which nothing is known"
_BULK = "data other than a few integers"
_LAYOUT = "data that decides a sequence's length or its items' sizes"

Sources: TypeAlias = frozenset[str]
_NONE: Sources = frozenset()
_ALL = frozenset({DATA, SIZES, OPAQUE, _BULK})
_STEERING = _ALL - {SIZES}
"""What a value passes on that only picks among others."""
_Inflow = tuple[Frame, SSAValue, Sources]
"""A value that flows into another, and which of its sources it passes on."""


def is_fully_known(given: Type) -> bool:
    return isinstance(given, Tensor) and given.contents is not None and None not in given.contents


def sources_of_dims(dims: Iterable[Dim], symbols: SymbolTable) -> Sources:
    found = _NONE
    for symbol in symbols_of(dims):
        info = symbols.get(symbol)
        is_data = info is not None and info.kind == "data" and not info.counts_iterations
        found |= {DATA, SIZES} if is_data else {SIZES}
    return found


def sources_of(values: Iterable[SSAValue], frame: Frame, state: WalkState) -> Sources:
    search = _Search(state)
    return _NONE.union(*(search.run(frame, value) for value in values))


def sources_of_new_size(op: Operation, state: WalkState) -> Sources:
    """Return what decides a size that an op makes: the operands that pick elements, and sequences' own sizes."""
    read = elements_read_by(op)
    moved = op.operands_named(op.declaration.traits.moves) if isinstance(op, SymOp) else []
    sequences = [value for value in read if isinstance(_type_in(state.frame, value), SequenceType)]
    picking = [value for value in read if value not in moved and value not in sequences]
    found = sources_of(picking if picking or sequences else read, state.frame, state)
    return found | {DATA} if _LAYOUT in sources_of(sequences, state.frame, state) else found


def elements_read_by(op: Operation) -> list[SSAValue]:
    if not isinstance(op, SymOp):
        return list(op.operands)
    if not op.declaration.traits.shape_only:
        return list(operands_of(op))
    unread = op.declaration.positions_of(op.declaration.traits.shape_only, len(op.arguments))
    return [value for position, value in enumerate(op.arguments) if value is not None and position not in unread]


class _Search:
    """A depth-first search without recursion. Answers outside regions are kept, as no later round changes them."""

    def __init__(self, state: WalkState) -> None:
        self._symbols = state.symbols
        self._simplified = state.scope.simplified
        self._in_regions: dict[tuple[int, SSAValue], Sources] = {}

    def run(self, frame: Frame, value: SSAValue) -> Sources:
        stack: list[tuple[Frame, SSAValue, list[_Inflow] | None]] = [(frame, value, None)]
        while stack:
            owner, current, inflows = stack.pop()
            if inflows is not None:
                self._keep(owner, current, self._combined(owner, current, inflows))
            elif self._recall(owner, current) is None:
                self._in_regions[id(owner.steps), current] = _NONE  # a loop that comes back here adds nothing
                inflows = [] if is_fully_known(_type_in(owner, current)) else list(_inflows(owner, current))
                stack.append((owner, current, inflows))
                stack += [(source_frame, source, None) for source_frame, source, _ in inflows]
        return self._recall(frame, value) or _NONE

    def _recall(self, frame: Frame, value: SSAValue) -> Sources | None:
        if value in frame.sources:
            return frame.sources[value]
        return self._in_regions.get((id(frame.steps), value))

    def _keep(self, frame: Frame, value: SSAValue, found: Sources) -> None:
        owner = value.owner
        if frame.caller is None and frame.body in (owner, owner.parent):
            frame.sources[value] = found
        else:
            self._in_regions[id(frame.steps), value] = found

    def _combined(self, frame: Frame, value: SSAValue, inflows: list[_Inflow]) -> Sources:
        given = _type_in(frame, value)
        if is_fully_known(given):
            known: Any = given if hasattr(value, "op") else self._simplified[given]  # the user may have bound it
            return sources_of_dims(known.replace(dims=()).all_dims(), self._symbols)
        found = _own_sources(frame, value, given)
        for source_frame, source, passed in inflows:
            found |= (self._recall(source_frame, source) or _NONE) & passed
        if not isinstance(given, Tensor) and any(self._decides_layout(*inflow) for inflow in inflows):
            found |= {_LAYOUT}
        if _BULK in found and not (isinstance(given, Tensor) and given.dtype in INTEGERS):
            found -= {SIZES}  # activations stay data, though a size may have scaled or masked them
        return found

    def _decides_layout(self, frame: Frame, value: SSAValue, passed: Sources) -> bool:
        """Whether data has a say, through this value, in the sizes of a sequence that it flows into."""
        given = _type_in(frame, value)
        sources = self._recall(frame, value) or _NONE
        if not isinstance(given, Tensor):
            return _LAYOUT in sources
        is_item = passed is _ALL
        return DATA in (sources_of_dims(given.as_written().all_dims(), self._symbols) if is_item else sources)


def _type_in(frame: Frame, value: SSAValue) -> Type:
    """The rest of a loop's body has no types yet."""
    try:
        return frame.types[value]
    except KeyError:
        return UNKNOWN


def _own_sources(frame: Frame, value: SSAValue, given: Type) -> Sources:
    if value in frame.passed:
        return _NONE
    owner: Any = value.owner
    if not isinstance(owner, SymOp):
        if isinstance(owner, Block):
            return _sources_of_input(given) if owner is frame.body else _NONE
        return _NONE if owner.regions or owner in frame.calls or owner.operands else frozenset({OPAQUE})
    traits = owner.declaration.traits
    if traits.random:
        return frozenset({DATA, _BULK})
    if traits.opaque:
        return frozenset({OPAQUE, _LAYOUT})
    return frozenset({SIZES}) if traits.shape_only and not elements_read_by(owner) else _NONE


def _sources_of_input(given: Type) -> Sources:
    if not isinstance(given, Tensor):
        return frozenset({DATA, _BULK, _LAYOUT})
    is_few_integers = given.dtype in INTEGERS | BOOL and given.dims is not None and is_small(given.dims)
    return frozenset({DATA} if is_few_integers else {DATA, _BULK})


def _inflows(frame: Frame, value: SSAValue) -> Iterator[_Inflow]:
    if frame.caller is not None and value in frame.passed:
        yield frame.caller[0], frame.passed[value], _ALL
    elif isinstance(op := value.owner, SymOp):
        yield from _into_declared(frame, op)
    elif isinstance(value, BlockArgument):
        if value.block is not frame.body and (around := value.block.parent_op()) is not None:
            yield from _into_region_op(frame, around, value.index - 1)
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
        yield frame, operand, _ALL if not moved or operand in moved else _STEERING


def _into_region_op(frame: Frame, op: Operation, position: int) -> Iterator[_Inflow]:
    """What a branch or a loop gives at a position, and what steers it. Of other ops, all that goes in or is yielded."""
    blocks = [block for region in op.regions for block in region.blocks if block.last_op is not None]
    handed = [list(block.last_op.operands) for block in blocks if block.last_op is not None]
    if isinstance(op, LoopOp):
        steering = [op.limit, op.condition, handed[0][0]]
        flowing = [*op.carried[position : position + 1], handed[0][1 + position]]
    elif isinstance(op, IfOp):
        steering = list(op.operands)
        flowing = [value for values in handed for value in values[position : position + 1]]
    else:
        steering = []
        flowing = [*op.operands, *(value for values in handed for value in values)]
    yield from ((frame, value, _STEERING) for value in steering)
    yield from ((frame, value, _ALL) for value in flowing)
