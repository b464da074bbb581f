"""Listing a program's ties, op by op."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from symshape.dims import Dim, Expr, Symbol, product
from symshape.inference.ties.probe import Slot, sizes_in, ties_by_rule
from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import Walker
from symshape.ir import Shape, SymOp, Tensor, Type
from symshape.ir.literals import fingerprint
from symshape.ir.structure import yielded
from symshape.ir.types import UNKNOWN

_DECLARATION = "the inputs' declared shapes"


class End(NamedTuple):
    """An axis of a value, or an element that holds a size."""

    frame: Frame
    value: SSAValue
    position: int
    is_element: bool = False


class Tie(NamedTuple):
    source: Hashable
    """The op that makes the ends equal, or words for what else does."""
    ends: list[End]


class Ties:
    """All ties join ends whose sizes have one simplest form."""

    def __init__(self, walker: Walker) -> None:
        self.all: list[Tie] = []
        self.origins: dict[Symbol, End] = {}
        """Where each symbol first stands as a whole size."""
        self._walker = walker
        self._tied: set[End] = set()
        self._by_types: dict[Hashable, list[list[Slot]]] = {}
        self._add_origins(_DECLARATION, walker.frame, walker.frame.body.args)
        self._add_frame(walker.frame)

    def _type(self, frame: Frame, value: SSAValue) -> Type:
        return self._walker.scope.simplified[frame.types.get(value, UNKNOWN)]

    def _add(self, source: Hashable, ends: list[End]) -> None:
        self.all.append(Tie(source, ends))
        self._tied.update(ends)

    def _add_frame(self, frame: Frame) -> None:
        for top in frame.body.ops:
            for op in filter(frame.steps.__contains__, top.walk()):
                if isinstance(op, SymOp):
                    self._add_declared(frame, op)
                elif op in frame.calls:
                    self._add_call(frame, op, frame.calls[op])
                else:
                    self._add_other(frame, op)
                self._add_origins(op, frame, op.results)

    def _add_origins(self, source: Hashable, frame: Frame, values: Sequence[SSAValue]) -> None:
        """A size that comes from no operand is tied to where its symbol first stood."""
        for value in values:
            for slot, size in sizes_in(frame.types.get(value, UNKNOWN), 0):
                end = End(frame, value, slot.position, slot.is_element)
                if isinstance(size, Symbol) and end not in self._tied and self.origins.setdefault(size, end) != end:
                    self._add(source, [self.origins[size], end])

    def _add_declared(self, frame: Frame, op: SymOp) -> None:
        if not op.operands:
            return
        values = [*op.operands, *op.results]
        types = [self._type(frame, value) for value in values]

        def end_of(slot: Slot) -> End:
            return End(frame, values[slot.value], slot.position, slot.is_element)

        slots = [slot for value, given in enumerate(types[: len(op.operands)]) for slot, _ in sizes_in(given, value)]
        axes = [slot for slot in slots if not slot.is_element]
        elements = [slot for slot in slots if slot.is_element and end_of(slot) in self._tied]
        key = type(op), *op.properties, *map(fingerprint, op.properties.values()), *types, *elements
        if key not in self._by_types:
            self._by_types[key] = _merged(self._groups(op, types, axes, elements))
        for group in self._by_types[key]:
            self._add(op, list(map(end_of, group)))

    def _groups(self, op: SymOp, types: list[Type], axes: list[Slot], elements: list[Slot]) -> list[list[Slot]]:
        facts = self._walker.facts
        if op.declaration.traits.keeps_order:
            pairs = _kept_by_reshaping(_dims(types[0]), _dims(types[-1]))
            groups = [[Slot(0, old), Slot(len(op.operands), new)] for old, new in pairs]
        else:
            probed = ties_by_rule(facts, op, types, axes)
            groups = _by_equal_sizes(types, len(op.operands)) if probed is None else probed
        if elements:
            groups += ties_by_rule(facts, op, types, elements) or []
        return groups

    def _add_call(self, frame: Frame, op: Operation, callee: Frame) -> None:
        for parameter, operand in callee.passed.items():
            self._hand_over(op, frame, operand, callee, parameter)
        self._add_frame(callee)
        for returned, result in zip(yielded(callee.body), op.results, strict=True):
            self._hand_over(op, callee, returned, frame, result)
        for region in callee.regions() if op.regions else ():  # their values are asked for in the function
            for value in filter(lambda value: op.is_ancestor(value.owner), region.types):
                self._hand_over(op, region, value, frame, value)

    def _add_other(self, frame: Frame, op: Operation) -> None:
        """Values pass into and out of regions in order, after any counters and conditions."""
        blocks = [block for region in op.regions for block in region.blocks if block in frame.scopes]
        for block in blocks:
            for givers, takers in ((op.operands, block.args), (yielded(block), op.results)):
                for giver, taker in zip(reversed(givers), reversed(takers), strict=False):
                    self._hand_over(op, frame, giver, frame, taker)
        if not blocks:
            values = [*op.operands, *op.results]
            for group in _by_equal_sizes([self._type(frame, value) for value in values], len(op.operands)):
                self._add(op, [End(frame, values[slot.value], slot.position, slot.is_element) for slot in group])

    def _hand_over(self, op: Operation, old_frame: Frame, old: SSAValue, new_frame: Frame, new: SSAValue) -> None:
        """A loop's stacked result has an axis more, so axes count from the end."""
        olds = list(sizes_in(self._type(old_frame, old), 0))
        news = dict(sizes_in(self._type(new_frame, new), 0))
        added_axes = len(_dims(self._type(new_frame, new))) - len(_dims(self._type(old_frame, old)))
        for slot, size in olds:
            position = slot.position if slot.is_element else slot.position + added_axes
            if news.get(slot._replace(position=position)) == size:
                old_end = End(old_frame, old, slot.position, slot.is_element)
                self._add(op, [old_end, End(new_frame, new, position, slot.is_element)])


def _dims(given: Type) -> Shape:
    return (given.dims or ()) if isinstance(given, Tensor) else ()


def _kept_by_reshaping(old: Shape, new: Shape) -> Iterator[tuple[int, int]]:
    """An axis survives if it has the same size, and as many elements lie before it."""
    unmatched = list(range(len(new)))
    for axis, size in enumerate(old):
        same = (other for other in unmatched if new[other] == size and product(new[:other]) == product(old[:axis]))
        if (found := next(same, None)) is not None:
            unmatched.remove(found)
            yield axis, found


def _by_equal_sizes(types: Sequence[Type], operand_count: int) -> list[list[Slot]]:
    """Where no rule can be probed, a result is taken to have its formulas from the operands that have them too."""
    groups: dict[Dim, list[Slot]] = {}
    for value, given in enumerate(types):
        for slot, size in sizes_in(given, value):
            if isinstance(size, Expr):
                groups.setdefault(size, []).append(slot)
    return [group for group in groups.values() if group[0].value < operand_count <= group[-1].value]


def _merged(groups: list[list[Slot]]) -> list[list[Slot]]:
    """Join the groups that share a slot."""
    merged: list[set[Slot]] = []
    for group in map(set, groups):
        touching = [other for other in merged if other & group]
        merged = [other for other in merged if other not in touching]
        merged.append(group.union(*touching))
    return sorted(map(sorted, merged))
