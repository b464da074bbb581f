"""Which tensors share memory, so that a write to one shows in the others.

`sym` ops never write. So a view remembers the op that made it from its parent. A write undoes those ops up to the
tensor that owns the memory, and a view that is read afterwards is made anew. Where sharing hangs on strides that we do
not follow, the other side keeps its shape, and lowering refuses to read it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.ir import OpResult, SSAValue

from symshape.importers.kit import Emitter
from symshape.importers.kit.emitter import payload_of, spelled_elements
from symshape.importers.torch.saved import SavedType
from symshape.ir import SymOp
from symshape.ir.provenance import Place

UNPLACED = "a write to memory that may be shared"
"""The op that stands for the contents after such a write."""

_RESHAPING = frozenset({"identity", "reshape", "flatten", "squeeze_as_exported", "unsqueeze"})


@dataclass(eq=False)
class Storage:
    version: int = 0
    peers: list[Storage] = field(default_factory=list)
    """All that may be this very memory, with itself, in one list that they share."""
    doubted_by: Place | None = None
    """The node that wrote to a peer."""
    is_borrowed: bool = False
    """Whether it came into a branch or a loop, out of which no write is carried."""


@dataclass(eq=False)
class Slot:
    """A tensor or a number of the program, whose contents may change."""

    value: SSAValue
    saved: SavedType
    storage: Storage
    version: int = 0
    """That of the storage when `value` was right."""
    parent: Slot | None = None
    step: OpResult | None = None
    """How it is made from its parent, which is that op's first operand."""
    is_contiguous: bool = False
    """Whether it surely is all of its storage, in row-major order."""
    is_checked: bool = False
    """Whether inference holds `saved` against it."""


class Memory:
    def __init__(self, emitter: Emitter) -> None:
        self.slots: dict[SSAValue, Slot] = {}
        """By each value that they have had."""
        self._emitter = emitter

    def allocate(self, value: SSAValue, saved: SavedType, may_share: Sequence[SSAValue] = ()) -> Slot:
        storage = Storage()
        storage.peers.append(storage)
        for other in may_share:
            if (peers := self.slots[other].storage.peers) is not storage.peers:
                peers += storage.peers
                for peer in storage.peers:
                    peer.peers = peers
        self.slots[value] = Slot(value, saved, storage, is_contiguous=saved.is_row_major and not may_share)
        return self.slots[value]

    def add_view(self, value: SSAValue, saved: SavedType, of: SSAValue) -> Slot | None:
        """Return None unless `value` was made from `of`, through first operands."""
        steps = []
        while value is not of:
            if value in self.slots or not isinstance(value, OpResult) or not value.op.operands or value.op.regions:
                return None
            steps.append(value)
            value = value.op.operands[0]
        slot = self.slots[of]
        for step in reversed(steps):
            is_contiguous = slot.is_contiguous and _name_of(step) in _RESHAPING
            slot = Slot(step, saved, slot.storage, slot.version, slot, step, is_contiguous)
        self.slots[slot.value] = slot
        return slot

    def read(self, slot: Slot) -> SSAValue:
        stale = []
        ancestor: Slot | None = slot
        while ancestor is not None and ancestor.version != slot.storage.version:
            stale.append(ancestor)
            ancestor = ancestor.parent
        for each in reversed(stale):
            if each.parent and each.step:
                self._update(each, self._again(each.step, each.parent.value)[each.step.index])
            else:
                self._update(each, self._unplaced(each.value, slot.storage.doubted_by))
        return slot.value

    def write(self, slot: Slot, value: SSAValue) -> None:
        """Give a tensor new contents, of its own shape and dtype."""
        self.read(slot)
        if slot.storage.is_borrowed:
            value = self._unplaced(value)
        for peer in slot.storage.peers:
            peer.version += 1
            peer.doubted_by = self._emitter.location
        while slot.parent and slot.step:
            self._update(slot, value)
            value = self._undo(slot.step, slot.parent.value, value)
            slot = slot.parent
        self._update(slot, value)

    def _update(self, slot: Slot, value: SSAValue) -> None:
        slot.value = value
        slot.version = slot.storage.version
        self.slots[value] = slot

    def _again(self, step: OpResult, parent: SSAValue) -> list[SSAValue]:
        op = step.op
        operands = [parent, *op.operands[1:]]
        return list(self._emitter.append(type(op), operands, op.properties.copy(), len(op.results)).results)

    def _undo(self, step: OpResult, parent: SSAValue, value: SSAValue) -> SSAValue:
        """Return the parent, with `value` in the place of its view."""
        assert isinstance(step.op, SymOp)
        one = self._emitter.one
        attributes = step.op.declaration.with_defaults(step.op.given_attributes)
        operands = step.op.operands[1:]
        match _name_of(step):
            case name if name in _RESHAPING:
                return one("reshape", value, one("shape_of", parent))
            case "transpose":
                order = attributes["perm"]
                return one("transpose", value, perm=sorted(range(len(order)), key=order.__getitem__))
            case "slice":
                starts, ends, axes, steps = operands
                return one("set_slice", parent, value, starts, ends, steps, axes=spelled_elements(axes))
            case "gather" if self._is_selection(step):
                index = one("flatten", operands[0])
                axes_given = [attributes["axis"]]
                steps = self._emitter.constant([1])
                return one("set_slice", parent, value, index, index, steps, axes=axes_given, dropped=axes_given)
            case "split":
                parts = self._again(step, parent)
                parts[step.index] = value
                return one("concat", *parts, axis=attributes["axis"])
        return self._unplaced(parent)

    def _is_selection(self, step: OpResult) -> bool:
        """Whether a gather takes one slice, and so is no set of windows, which may overlap."""
        index = step.op.operands[1]
        if payload := payload_of(index):
            return not payload.shape
        return index in self.slots and self.slots[index].saved.is_number

    def _unplaced(self, value: SSAValue, writer: Place | None = None) -> SSAValue:
        reader = self._emitter.location
        self._emitter.location = writer or reader
        value = self._emitter.one("foreign_op", value, importer="torch", kind=UNPLACED)
        self._emitter.location = reader
        return value


def _name_of(step: OpResult) -> str:
    return step.op.name.removeprefix("sym.")
