"""The dialect's types. They are immutable and interned, so equal types are one object."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias, cast

from xdsl.ir import Data, TypeAttribute

from symshape.dims import Dim, Expr, Symbol, product, show
from symshape.dims.interning import Interner
from symshape.errors import LimitError
from symshape.ir.contents import DimMap, Element, Pattern, Ratio, map_element, map_pattern
from symshape.ir.dtypes import FLOATS
from symshape.ir.operation import Concrete, Syntax
from symshape.ir.xdsl_private import set_frozen
from symshape.limits import MAX_RANK

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

Shape: TypeAlias = tuple[Dim, ...]

UNKNOWN_RANK = "an operand's rank is unknown"
"""The commonest reason for which a rule gives up."""

ANY_SIZE = Symbol("_")
"""Stands in a declared type for a dim of which the source says nothing."""

_interned: Interner[Type] = Interner()


def _with_plain_integers(fields: tuple[Any, ...]) -> tuple[Any, ...]:
    """NumPy's and sympy's integers equal Python's, so a type that kept one would stand in for the type without."""

    return tuple([field if type(field) in _PLAIN else _plain(field) for field in fields])


def _plain(value: Any) -> Any:
    if type(value) is tuple:
        return value if _PLAIN.issuperset(map(type, value)) else _with_plain_integers(value)
    return int(value) if not isinstance(value, tuple | Type) and isinstance(value, Integral) else value


_FORMULAS = frozenset(Expr.kinds())
_PLAIN = _FORMULAS | {int, bool, float, str, type(None)}


class UnresolvedError(Exception):
    """Raised in a rule that lacks what it needs. The op's results become unknown, for this reason."""


class Type(Data[tuple[Any, ...]], TypeAttribute, metaclass=Concrete):
    """The base of the dialect's types. `data` holds the fields that `_fields` names."""

    _fields: ClassVar[tuple[str, ...]]
    SYNTAX: ClassVar[Syntax]
    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __init__(self, *_fields: Any, **_named: Any) -> None:
        """`__new__` does the work."""

    @classmethod
    def _intern(cls, *fields: Any, distinction: object = None) -> Self:
        if type(fields[0]) is tuple:  # xDSL's parser calls the class with what `parse_parameter` gave
            fields = fields[0]
        if (found := _interned.find(key := (cls, fields, distinction))) is None:
            if not cls._are_plain(fields):
                fields = _with_plain_integers(fields)
            found = object.__new__(cls)
            set_frozen(found, "data", fields)
            for position, name in enumerate(cls._fields):  # going through `__dict__` would slow every read
                set_frozen(found, name, fields[position])
            found = _interned.keep(key, found)
        return found  # type: ignore[return-value]

    @staticmethod
    def _are_plain(_fields: tuple[Any, ...]) -> bool:
        """Whether it is clear at a glance that all integers in the fields are Python's."""
        return False

    def replace(self, **changes: Any) -> Self:
        return type(self)(**dict(zip(self._fields, self.data, strict=True)) | changes)

    def map_dims(self, change: DimMap) -> Self:
        """Return this type with `change` applied to every dim in it."""
        return self

    def all_dims(self) -> list[Dim]:
        """Return every dim in this type, those in its contents too."""
        found: list[Dim] = []

        def collect(dim: Dim) -> Dim:
            found.append(dim)
            return dim

        self.map_dims(collect)
        return found

    def as_written(self) -> Self:
        """Return the part of this type that its text can say."""
        return self

    def text(self, *, mlir: bool = False) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.data

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Any, ...]:
        return cast("Type", cls.SYNTAX.read(parser, cls)).data

    def print_parameter(self, printer: Printer) -> None:
        self.SYNTAX.write(printer, self)


def _list_text(sizes: Iterable[Dim | None] | None, mlir: bool) -> str:
    return "[*]" if sizes is None else f"[{', '.join('?' if dim is None else show(dim, mlir=mlir) for dim in sizes)}]"


class Tensor(Type):
    """A dense or sparse tensor."""

    name = "sym.tensor"
    _fields = ("dtype", "dims", "contents", "pattern", "layout", "sparse_dims", "nnz", "coalesced", "cases")

    dtype: str | None
    dims: Shape | None
    """None where the rank is unknown. Rules mostly read `shape`."""
    contents: tuple[Element, ...] | None
    """The elements of a small tensor, in row-major order."""
    pattern: Pattern | None
    """What is known of the elements of an integer tensor that is too large, or too symbolic, to list."""
    layout: str
    """`dense`, `coo` or `csr`."""
    sparse_dims: int
    """How many leading dims of a COO tensor are sparse."""
    nnz: Dim | None
    coalesced: bool
    """Whether the stored entries are known to be sorted and distinct."""
    cases: Cases | None
    """More exact types, of which a condition picks one. The engine runs a rule on each, so no rule sees this."""

    def __new__(
        cls,
        dtype: str | None,
        dims: Iterable[Dim] | None = None,
        contents: Iterable[Element] | None = None,
        pattern: Pattern | None = None,
        layout: str = "dense",
        sparse_dims: int = 0,
        nnz: Dim | None = None,
        coalesced: bool = False,
        cases: Cases | None = None,
    ) -> Self:
        if dims is not None and len(dims := tuple(dims)) > MAX_RANK:
            raise LimitError(f"a tensor may have {MAX_RANK} dims at most")
        if contents is not None and (contents := tuple(contents)).count(None) == len(contents) > 0:
            contents = None
        # -0.0 equals 0.0, but the two must not be taken for each other.
        signs = str(contents) if contents and dtype in FLOATS and 0.0 in contents else None
        return cls._intern(
            dtype, dims, contents, pattern, layout, sparse_dims, nnz, coalesced, cases, distinction=signs
        )

    @staticmethod
    def _are_plain(fields: tuple[Any, ...]) -> bool:
        return _PLAIN.issuperset(map(type, (*(fields[1] or ()), *(fields[2] or ()), *fields[3:])))

    @property
    def shape(self) -> Shape:
        """The dims. A rule that reads them from a tensor of unknown rank gives up."""
        if self.dims is None:
            raise UnresolvedError(UNKNOWN_RANK)
        return self.dims

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def count(self) -> Dim:
        """The number of elements."""
        return product(self.shape)

    @property
    def stored_count(self) -> Dim:
        """The number of elements that take up memory."""
        if self.nnz is None:
            return self.count
        return self.nnz * product(self.shape[self.sparse_dims :]) if self.layout == "coo" else self.nnz

    def like(self, dtype: str | None = None) -> Tensor:
        """Return a tensor of this shape and layout, of whose elements nothing is known."""
        if self.contents is None and self.pattern is None and self.cases is None and dtype in (None, self.dtype):
            return self
        return Tensor(dtype or self.dtype, self.dims, None, None, *self.data[4:-1])

    def without_cases(self) -> Tensor:
        return self.replace(cases=None) if self.cases else self

    def map_dims(self, change: DimMap) -> Self:
        cases = self.cases and self.cases.map_dims(change)
        if cases and isinstance(cases.condition, int):
            return cast("Self", cases.then if cases.condition else cases.otherwise)
        return type(self)(
            self.dtype,
            self.dims and [change(dim) if isinstance(dim, Expr) else dim for dim in self.dims],
            self.contents and [map_element(element, change) for element in self.contents],
            self.pattern and map_pattern(self.pattern, change),
            self.layout,
            self.sparse_dims,
            None if self.nnz is None else change(self.nnz),
            self.coalesced,
            cases,
        )

    def all_dims(self) -> list[Dim]:
        if self.pattern or self.cases or self.nnz is not None or (self.contents and Ratio in map(type, self.contents)):
            return super().all_dims()
        parts: tuple[Any, ...] = (self.dims or ()) + (self.contents or ())
        return [dim for dim in parts if type(dim) in _FORMULAS]

    def as_written(self) -> Self:
        return cast("Self", self.like())

    def text(self, *, mlir: bool = False) -> str:
        text = f"{self.dtype or 'unknown'}{_list_text(self.dims, mlir)}"
        if self.layout != "dense":
            text += f" coo({self.sparse_dims})" if self.layout == "coo" else " csr"
            text += "" if self.nnz is None else f" nnz({show(self.nnz, mlir=mlir)})"
            text += " coalesced" * self.coalesced
        return text


class Cases(NamedTuple):
    condition: Dim
    then: Tensor
    otherwise: Tensor

    def map_dims(self, change: DimMap) -> Cases:
        return Cases(change(self.condition), self.then.map_dims(change), self.otherwise.map_dims(change))

    def applied_to(self, given: Type, holds: bool) -> Type:
        """Return a type's case, if it has cases on this condition."""
        if not isinstance(given, Tensor) or given.cases is None or given.cases.condition is not self.condition:
            return given
        return given.cases.then if holds else given.cases.otherwise


UNKNOWN = Tensor(None, None)
"""The type of a result that was not written or inferred, or of which nothing is known."""


class SequenceType(Type):
    """A list of tensors."""

    name = "sym.sequence"
    _fields = ("dtype", "dims", "length", "items", "totals", "chunk")

    dtype: str | None
    dims: tuple[Dim | None, ...] | None
    """What the items' shapes share: None for a dim, or for all dims, in which they may differ."""
    length: Dim | None
    items: tuple[Tensor, ...] | None
    totals: tuple[Dim | None, ...] | None
    """For each axis, the sum of the items' sizes, where that is known."""
    chunk: Dim | None
    """The size of every item but the last, on the one axis along which the items were cut."""

    def __new__(
        cls,
        dtype: str | None,
        dims: Iterable[Dim | None] | None = None,
        length: Dim | None = None,
        items: Iterable[Tensor] | None = None,
        totals: Iterable[Dim | None] | None = None,
        chunk: Dim | None = None,
    ) -> Self:
        shared, listed, sums = (None if part is None else tuple(part) for part in (dims, items, totals))
        return cls._intern(dtype, shared, length, listed, sums, chunk)

    def map_dims(self, change: DimMap) -> Self:
        return type(self)(
            self.dtype,
            self.dims and [None if dim is None else change(dim) for dim in self.dims],
            None if self.length is None else change(self.length),
            self.items and [item.map_dims(change) for item in self.items],
            self.totals and [None if dim is None else change(dim) for dim in self.totals],
            None if self.chunk is None else change(self.chunk),
        )

    def as_written(self) -> Self:
        return self.replace(items=None, totals=None, chunk=None)

    def text(self, *, mlir: bool = False) -> str:
        length = "" if self.length is None else f", {show(self.length, mlir=mlir)}"
        return f"sequence({self.dtype or 'unknown'}{_list_text(self.dims, mlir)}{length})"


class OptionalType(Type):
    """A value that may be missing."""

    name = "sym.optional"
    _fields = ("element", "present")

    element: Type
    present: Dim | None
    """The condition under which the value is there, if known."""

    def __new__(cls, element: Type, present: Dim | None = None) -> Self:
        return cls._intern(element, present)

    def map_dims(self, change: DimMap) -> Self:
        return type(self)(self.element.map_dims(change), None if self.present is None else change(self.present))

    def as_written(self) -> Self:
        return type(self)(self.element.as_written())

    def text(self, *, mlir: bool = False) -> str:
        return f"optional({self.element.text(mlir=mlir)})"


class OpaqueType(Type):
    """A value that is no tensor, such as a rulebook, with the sizes that its users' rules need."""

    name = "sym.opaque"
    _fields = ("kind", "dims")

    kind: str
    dims: Shape

    def __new__(cls, kind: str, dims: Iterable[Dim] = ()) -> Self:
        return cls._intern(kind, tuple(dims))

    def map_dims(self, change: DimMap) -> Self:
        return type(self)(self.kind, map(change, self.dims))

    def text(self, *, mlir: bool = False) -> str:
        return f"opaque({self.kind}{_list_text(self.dims, mlir)})"
