"""One type for a value that may have either of two."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from symshape.dims import Dim, Expr
from symshape.ir import OpaqueType, OptionalType, SequenceType, Tensor, Type
from symshape.ir.contents import Element
from symshape.ir.types import UNKNOWN

T = TypeVar("T")
Merge = Callable[[Dim, Dim], Dim | None]
"""Returns a formula for a dim that is one of two, if there is one."""
Widen = Callable[[Dim, Dim], Dim]
"""Returns a new symbol for a size that is one of two."""


def join(a: Type, b: Type, merge: Merge, widen: Widen) -> Type:
    def size(x: Dim, y: Dim) -> Dim:
        return widen(x, y) if (merged := merge(x, y)) is None else merged

    def optional(x: object, y: object) -> Dim | None:
        return merge(x, y) if isinstance(x, int | Expr) and isinstance(y, int | Expr) else None

    def element(x: Element, y: Element) -> Element:
        is_same_float = isinstance(x, float) and repr(x) == repr(y)  # 0.0 equals -0.0
        return x if is_same_float else optional(x, y)

    def tensor(x: Tensor, y: Tensor) -> Tensor:
        dims = _pairwise(size, x.dims, y.dims)
        dtype = _common(x.dtype, y.dtype)
        contents = _pairwise(element, x.contents, y.contents) if x.dims == y.dims and dtype else None
        nnz = None if x.nnz is None or y.nnz is None else size(x.nnz, y.nnz)
        return Tensor(dtype, dims, contents, None, x.layout, x.sparse_dims, nnz, x.coalesced and y.coalesced)

    if isinstance(a, Tensor) and isinstance(b, Tensor) and (a.layout, a.sparse_dims) == (b.layout, b.sparse_dims):
        return tensor(a, b)
    if isinstance(a, SequenceType) and isinstance(b, SequenceType):
        # An empty sequence says nothing of the items that it may come to hold.
        x = b if a.length == 0 else a
        y = a if b.length == 0 else b
        items = _pairwise(tensor, a.items, b.items)
        shared = _pairwise(lambda p, q: optional(p, q) if p == q else None, x.dims, y.dims)
        totals = _pairwise(optional, _totals(a, b), _totals(b, a))
        return SequenceType(_common(x.dtype, y.dtype), shared, optional(a.length, b.length), items, totals)
    if isinstance(a, OptionalType) or isinstance(b, OptionalType):
        p, q = (given if isinstance(given, OptionalType) else OptionalType(given, 1) for given in (a, b))
        inside = join((q if p.present == 0 else p).element, (p if q.present == 0 else q).element, merge, widen)
        return OptionalType(inside, optional(p.present, q.present))
    if isinstance(a, OpaqueType) and isinstance(b, OpaqueType) and a.kind == b.kind and len(a.dims) == len(b.dims):
        return OpaqueType(a.kind, map(size, a.dims, b.dims))
    return UNKNOWN


def loses_rank(before: Type, after: Type) -> bool:
    return isinstance(before, Tensor) and isinstance(after, Tensor) and before.dims is not None and after.dims is None


def _totals(sequence: SequenceType, other: SequenceType) -> tuple[Dim | None, ...] | None:
    return (0,) * len(other.totals) if sequence.length == 0 and other.totals else sequence.totals


def _common(a: T, b: T) -> T | None:
    return a if a == b else None


def _pairwise(combine: Callable[..., T], a: tuple[object, ...] | None, b: tuple[object, ...] | None) -> list[T] | None:
    return None if a is None or b is None or len(a) != len(b) else list(map(combine, a, b))
