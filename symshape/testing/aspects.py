"""A type, taken apart into the things that can differ. None stands for what is not known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symshape.dims import Dim
from symshape.ir import OpaqueType, OptionalType, SequenceType, Tensor, Type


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
    traits |= {"layout": (found.layout, found.sparse_dims), "order": found.coalesced or None}
    return Aspects({"kind": "tensor"} | traits, sizes | ({} if found.layout == "dense" else {"nnz": found.nnz}))


def differing_traits(old: Type, new: Type) -> Iterator[tuple[str, object, object]]:
    before, after = aspects_of(old).traits, aspects_of(new).traits
    shared: Iterable[str] = ["kind"] if before["kind"] != after["kind"] else before
    return ((name, before[name], after[name]) for name in shared if before[name] != after[name])


def paired_sizes(old: Type, new: Type) -> list[tuple[str, Dim | None, Dim | None]]:
    """Return the sizes that stand at the same place in both types."""
    before, after = aspects_of(old), aspects_of(new)
    if any(before.traits.get(name) != after.traits.get(name) for name in ("kind", "rank")):
        return []
    return [(place, size, after.sizes[place]) for place, size in before.sizes.items() if place in after.sizes]
