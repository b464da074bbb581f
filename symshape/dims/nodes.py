"""The node types. They are interned, so equal forms are one object. Only the constructors in this package make them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, cast

import sympy

from symshape.dims.interning import Interner
from symshape.errors import LimitError
from symshape.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_SIZE

MAX_SIZE = 2**63 - 1
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

_interned: Interner[Expr] = Interner()


def memoised(function: FunctionT) -> FunctionT:
    """Remember a pure function's latest results. The memo is bounded, so a long-lived process does not grow."""
    return cast("FunctionT", lru_cache(1 << 11)(function))


class TooComplexError(LimitError):
    """A formula past the limits on size or nesting. Inference answers it with an unknown dim."""


_Operator: TypeAlias = "Callable[[Expr, Dim], Dim]"


class Expr(sympy.Expr):  # type: ignore[misc]
    """A dim that is not a constant."""

    operands: tuple[Dim, ...]
    symbols: frozenset[Symbol]
    size: int
    depth: int
    order: tuple[Any, ...]
    """Sorts by structure alone, so that no result depends on hashes or on what was built before."""
    is_partial: bool = False
    """Whether it has no value at some sizes, as it divides by a formula or broadcasts."""
    interval: tuple[int, int] | None = None
    """The bounds that hold at every size, once asked for."""

    nests: ClassVar[bool] = True
    is_integer = is_commutative = True
    _op_priority = 20.0  # our operators win over sympy's, on either side
    __hash__ = object.__hash__
    __eq__ = object.__eq__
    __ne__ = object.__ne__

    @classmethod
    def of(cls, *operands: Dim) -> Self:
        """Return the node with exactly these operands, which must be in normal form already."""
        key = cls, *operands
        node: Any = _interned.find(key)
        return cls._create(key, operands) if node is None else node

    @classmethod
    def _create(cls, key: tuple[Any, ...], operands: tuple[Dim, ...], **fields: Any) -> Expr:
        size = 1
        depth = 0
        symbols = []
        is_partial = cls is Broadcast or (cls in (FloorDiv, Remainder) and isinstance(operands[1], Expr))
        for operand in operands:
            if isinstance(operand, Expr):
                size += operand.size
                if operand.depth > depth:
                    depth = operand.depth
                symbols.append(operand.symbols)
                is_partial |= operand.is_partial
        depth += cls.nests
        if size > MAX_EXPRESSION_SIZE or depth > MAX_EXPRESSION_DEPTH:
            raise TooComplexError(
                f"a formula may have {MAX_EXPRESSION_SIZE:,} parts, nested {MAX_EXPRESSION_DEPTH} deep, at most"
            )
        node = object.__new__(cls)
        node._assumptions = cls.default_assumptions
        node._mhash = None
        node.operands = operands
        node.size = size
        node.depth = depth
        node.is_partial = is_partial
        node.symbols = symbols[0] if len(symbols) == 1 else frozenset().union(*symbols)
        for name, field in fields.items():
            setattr(node, name, field)
        node.order = (size, cls.__name__, node._order_among_peers())
        return _interned.keep(key, node)

    def _order_among_peers(self) -> tuple[Any, ...]:
        return tuple(map(order_of, self.operands))

    @classmethod
    def kinds(cls) -> list[type[Expr]]:
        """Return this class and all below it."""
        return [cls, *(kind for subclass in cls.__subclasses__() for kind in subclass.kinds())]

    # `operators.py` sets these, and `sympy_protocol.py` what sympy needs of a node.
    __add__: ClassVar[_Operator]
    __radd__: ClassVar[_Operator]
    __sub__: ClassVar[_Operator]
    __rsub__: ClassVar[_Operator]
    __mul__: ClassVar[_Operator]
    __rmul__: ClassVar[_Operator]
    __floordiv__: ClassVar[_Operator]
    __rfloordiv__: ClassVar[_Operator]
    __mod__: ClassVar[_Operator]
    __rmod__: ClassVar[_Operator]
    __pow__: ClassVar[_Operator]
    __lt__: ClassVar[_Operator]
    __le__: ClassVar[_Operator]
    __gt__: ClassVar[_Operator]
    __ge__: ClassVar[_Operator]
    __neg__: ClassVar[Callable[[Expr], Dim]]

    def __reduce_ex__(self, _protocol: Any) -> tuple[Any, ...]:
        return self.of, self.operands


Dim: TypeAlias = int | Expr


class Symbol(Expr, sympy.Symbol):  # type: ignore[misc]
    """A size in [0, 2**63), known by its name."""

    name: str
    operands = ()
    size = 1
    depth = 0
    interval = (0, MAX_SIZE)
    _args = ()

    def __new__(cls, name: str) -> Self:
        if (node := _interned.find((cls, name))) is None:
            node = sympy.Symbol.__xnew__(cls, name, integer=True, nonnegative=True)
            node.symbols = frozenset([node])
            node.order = (1, "", name)
            node = _interned.keep((cls, name), node)
        return cast("Self", node)

    def _sympystr(self, _printer: Any) -> str:
        return self.name

    def _eval_subs(self, old: Any, new: Any) -> Any:
        """Match by name, so that `subs("N", 4)` and a plain `sympy.Symbol("N")` both work."""
        return new if isinstance(old, sympy.Symbol) and old.name == self.name else None

    def __reduce_ex__(self, _protocol: Any) -> tuple[Any, ...]:
        return Symbol, (self.name,)


class Polynomial(Expr):
    """`constant + sum(coefficient * monomial)`, where a monomial is any other kind of node."""

    nests = False
    terms: Mapping[Expr, int]
    constant: int

    @classmethod
    def of_terms(cls, terms: tuple[tuple[Expr, int], ...], constant: int) -> Expr:
        key = (cls, terms, constant)
        if (node := _interned.find(key)) is not None:
            return node
        coefficients = dict(terms)
        return cls._create(key, tuple(coefficients), terms=coefficients, constant=constant)

    @property
    def is_sum(self) -> bool:
        """Whether it is more than the product of a number and a monomial."""
        return len(self.terms) > 1 or self.constant != 0

    def _order_among_peers(self) -> tuple[Any, ...]:
        return super()._order_among_peers(), tuple(self.terms.values()), self.constant

    def __reduce_ex__(self, _protocol: Any) -> tuple[Any, ...]:
        return self.of_terms, (tuple(self.terms.items()), self.constant)


class Monomial(Expr):
    """A product of two or more factors, sorted, with a power written as repeats."""

    nests = False
    is_sum = False


class FloorDiv(Expr):
    """Python's `//`."""


class Remainder(Expr):
    """Python's `%`."""


class Minimum(Expr):
    """The least operand."""


class Maximum(Expr):
    """The greatest operand."""


class Broadcast(Expr):
    """The operands' common size, where each is that size or 1."""


class Select(Expr):
    """The second operand if the first holds, and otherwise the third."""


class Condition(Expr):
    """A dim that is 1 where it holds and 0 elsewhere."""

    interval = (0, 1)

    def __bool__(self) -> bool:
        raise TypeError(f"{self} holds only at some sizes: ask a prover, such as cx.prove or analysis.prove")


class Comparison(Condition):
    """Compares a core with an integer. A core has no constant, no common divisor and a positive first term."""

    operands: tuple[Expr, int]

    @property
    def core(self) -> Expr:
        return self.operands[0]

    @property
    def limit(self) -> int:
        return self.operands[1]


class AtLeast(Comparison):
    """`core >= limit`."""


class AtMost(Comparison):
    """`core <= limit`."""


class Equal(Comparison):
    """`core == limit`."""


class NotEqual(Comparison):
    """`core != limit`."""


class AllOf(Condition):
    """Every operand holds."""


class AnyOf(Condition):
    """Some operand holds."""


def order_of(dim: Dim) -> tuple[Any, ...]:
    """Sort small expressions first and constants last, as in `min(seq, 512)`."""
    return dim.order if isinstance(dim, Expr) else (MAX_SIZE, "", dim)


def is_total(dim: Dim) -> bool:
    """Whether the dim has a value at every size, also where the op that it comes from is not reached."""
    return isinstance(dim, int) or not dim.is_partial


def symbols_of(sizes: Iterable[Dim]) -> list[Symbol]:
    """Return the symbols that these dims use, by name."""
    return sorted({symbol for dim in sizes if isinstance(dim, Expr) for symbol in dim.symbols}, key=order_of)
