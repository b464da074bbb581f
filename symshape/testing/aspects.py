"""A type, taken apart into the things that can differ. None stands for what is not known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from symshape.dims import Dim, all_of, negate
from symshape.ir import OpaqueType, OptionalType, SequenceType, Tensor, Type

PairedSize = tuple[str, Dim | None, Dim | None]


class Aspects(NamedTuple):
    traits: dict[str, object]
    """What does not depend on sizes, such as the dtype and the rank."""
    sizes: dict[str, Dim | None]
    """By what they are called in a message: `dim 0`, `nnz` or `length`."""


def aspects_of(found: Type) -> Aspects:
    if isinstance(found, OptionalType):
        traits, sizes = aspects_of(found.element)
        return Aspects(traits | {"kind": f"optional {traits['kind']}"}, sizes)
    assert isinstance(found, Tensor | SequenceType | OpaqueType)
    traits = {"rank": None if found.dims is None else len(found.dims)}
    sizes = {f"dim {axis}": dim for axis, dim in enumerate(found.dims or ())}
    if isinstance(found, OpaqueType):
        return Aspects({"kind": found.kind} | traits, sizes)
    traits["dtype"] = found.dtype
    if isinstance(found, SequenceType):
        return Aspects({"kind": "sequence"} | traits, sizes | {"length": found.length})
    if found.dtype is None and found.dims is None:
        return Aspects({"kind": None}, {})
    traits["layout"] = found.layout, found.sparse_dims
    traits["order"] = found.coalesced or None
    if found.layout != "dense":
        sizes["nnz"] = found.nnz
    return Aspects({"kind": "tensor"} | traits, sizes)


def differing_traits(old: Type, new: Type) -> Iterator[tuple[str, object, object]]:
    before = aspects_of(old).traits
    after = aspects_of(new).traits
    shared: Iterable[str] = ["kind"] if before["kind"] != after["kind"] else before
    return ((name, before[name], after[name]) for name in shared if before[name] != after[name])


def paired_sizes(old: Type, new: Type) -> list[PairedSize]:
    """Return the sizes that stand at the same place in both types' text."""
    before = aspects_of(old)
    after = aspects_of(new)
    if before.traits["kind"] != after.traits["kind"]:
        return []
    places = before.sizes.keys() & after.sizes.keys()
    if before.traits.get("rank") != after.traits.get("rank"):
        places &= {"length"}
    return [(place, size, after.sizes[place]) for place, size in before.sizes.items() if place in places]


def paired_details(old: Type, new: Type) -> list[PairedSize]:
    """Return the sizes that the text leaves out: an optional's presence, a sequence's totals, and known elements."""
    if isinstance(old, OptionalType) and isinstance(new, OptionalType):
        return [("the presence", old.present, new.present), *paired_details(old.element, new.element)]
    if isinstance(old, SequenceType) and isinstance(new, SequenceType) and old.dims and not old.items:
        return _paired_totals(old, new)
    if isinstance(old, Tensor) and isinstance(new, Tensor) and old.contents and old.dims == new.dims:
        before: Any = old.contents
        after: Any = new.contents or [None] * len(before)
        return [(f"element {index}", *pair) for index, pair in enumerate(zip(before, after, strict=False))]
    return []


def _paired_totals(old: SequenceType, new: SequenceType) -> list[PairedSize]:
    """On an axis on which the old items differ, the new ones may all be alike."""
    found: list[PairedSize] = []
    for axis, (was, now) in enumerate(zip(old.dims or (), new.dims or (), strict=False)):
        if was is None:
            found.append((f"the total of dim {axis}", _total(old, axis), _total(new, axis)))
            found.append(("the chunk size", old.chunk, new.chunk if now is None else now))
    return found


def _total(sequence: SequenceType, axis: int) -> Dim | None:
    size = sequence.dims[axis] if sequence.dims else None
    if size is not None and sequence.length is not None:
        return size * sequence.length
    return sequence.totals[axis] if sequence.totals and axis < len(sequence.totals) else None


def paired_items(old: Type, new: Type) -> list[tuple[Tensor, Tensor]]:
    """Return the items of two sequences, if the old ones are known one by one."""
    if isinstance(old, OptionalType) and isinstance(new, OptionalType):
        return paired_items(old.element, new.element)
    if not (isinstance(old, SequenceType) and isinstance(new, SequenceType) and old.items):
        return []
    if new.items:
        return list(zip(old.items, new.items, strict=False))
    shared: Any = None if new.dims is None or None in new.dims else new.dims
    return [(item, Tensor(new.dtype, shared)) for item in old.items]


def cases_of(found: Type) -> list[tuple[Dim, Type]]:
    """Return each type that the value may have, with the condition under which it has it."""
    if not isinstance(found, Tensor) or found.cases is None:
        return [(1, found)]
    condition, then, otherwise = found.cases
    sides = [(condition, then), (negate(condition), otherwise)]
    return [(all_of(outer, inner), case) for outer, side in sides for inner, case in cases_of(side)]
