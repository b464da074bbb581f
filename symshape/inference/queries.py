"""The questions that a compiler pass asks of an analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from enum import Enum
from typing import Any, NamedTuple, NoReturn

import sympy
from xdsl.ir import Operation

from symshape.constraints import Fact, Facts
from symshape.constraints.claims import USER, Claim, read_binding, read_claim, read_expression
from symshape.dims import Dim, Expr, all_of, as_expr, broadcastable, eq, le, show, substitute, symbols_of
from symshape.errors import InputError
from symshape.inference.giving_way import walk_giving_way
from symshape.inference.results import Results, Value
from symshape.ir import Shape, Tensor
from symshape.ir.contents import Element
from symshape.ir.provenance import describe_source
from symshape.ir.types import UNKNOWN

_UNBOUNDED = 2**40
"""A bound past this only echoes the 2**63 that limits every size, as 2**58 does for `N // 32`."""


class Verdict(Enum):
    """An answer about every size at which the program runs. It has no truth value, so UNKNOWN never passes for NO."""

    YES = True
    NO = False
    UNKNOWN = None
    """It holds at some sizes and not at others, or the engine cannot tell."""

    @property
    def proved(self) -> bool:
        return self is Verdict.YES

    @property
    def disproved(self) -> bool:
        return self is Verdict.NO

    def __bool__(self) -> NoReturn:
        raise TypeError("a Verdict may be UNKNOWN, which is neither true nor false: ask for .proved or .disproved")


class Demand(NamedTuple):
    """A condition on sizes, as an expression that is 1 where it holds and 0 elsewhere."""

    condition: sympy.Expr
    kind: str
    """`required`, `assumed` or `bound`."""
    source: str
    reason: str | None
    on_inputs: bool
    """Whether the inputs' sizes alone decide it."""


class Queries(Results):
    """Every answer holds wherever the program runs, and so may rest on what a later op demands."""

    def prove(self, claim: Any) -> bool | None:
        """Return True if the claim holds wherever the program runs, False if nowhere, and otherwise None."""
        return read_claim(claim).check_symbols(self.symbols).decide(self._facts)

    def shape(self, value: Value) -> tuple[sympy.Expr, ...] | None:
        """Return the dims, or None if the rank is unknown or the value is no tensor."""
        dims = self._tensor(value).dims
        return None if dims is None else tuple(map(as_expr, dims))

    def dtype(self, value: Value) -> str | None:
        """Return NumPy's name for a tensor's element type, if it is known."""
        return self._tensor(value).dtype

    def contents(self, value: Value) -> tuple[sympy.Expr | float | None, ...] | None:
        """Return a small tensor's elements in row-major order, with None for each unknown one; None if all are."""
        contents = self._tensor(value).contents
        return None if contents is None else tuple(map(_public_element, contents))

    def element_count(self, value: Value) -> sympy.Expr | None:
        """Return the product of the dims, if the rank is known."""
        tensor = self._tensor(value)
        return None if tensor.dims is None else as_expr(self._facts.simplify(tensor.count))

    def depends_on_data(self, value: Value) -> bool:
        """Whether the value's op gives it a shape or known contents that the inputs' sizes do not decide.

        That stays so where a later op demands that such a size equal an input's, and `shape` shows the latter.
        """
        frame, located = self._locate(value)
        found = frame.types.get(located, UNKNOWN)
        return (isinstance(found, Tensor) and found.dims is None) or not self.symbols.are_inputs(*found.all_dims())

    def bounds(self, dim: Any) -> tuple[int | None, int | None]:
        """Return the tightest bounds that can be proved of a dim or an expression's text, with None for no bound."""
        size = read_expression(dim).check_symbols(self.symbols).value
        negated_low = self._upper_bound(-size)
        return None if negated_low is None else -negated_low, self._upper_bound(size)

    def same_shape(self, a: Value, b: Value) -> Verdict:
        """Whether two values have the same shape."""
        return self._compare(a, b, lambda x, y: all_of(*map(eq, x, y)) if len(x) == len(y) else 0)

    def broadcastable(self, a: Value, b: Value) -> Verdict:
        """Whether two values' shapes broadcast with each other, as in NumPy."""
        return self._compare(a, b, lambda x, y: all_of(*map(broadcastable, reversed(x), reversed(y))))

    def shape_at(self, value: Value, sizes: Mapping[Any, int]) -> tuple[int, ...] | None:
        """Return the shape at these sizes of the symbols, which must be sizes at which the program runs."""
        claims = [read_binding(str(name), size).check_symbols(self.symbols) for name, size in sizes.items()]
        given = {claim.symbols[0]: int(size) for claim, size in zip(claims, sizes.values(), strict=True)}
        refusal = f"the program does not run at {_listed(f'{symbol}={size}' for symbol, size in given.items())}"
        broken = [fact for fact in self.reduced_facts if substitute(fact.condition, given) == 0]
        if any(fact.source in self._walker.assuming and fact.kind == "assumed" for fact in broken):
            return self._given(claims, refusal).shape_at(value, sizes)
        if broken:
            raise InputError(f"{refusal}: {show(broken[0].condition)}, from {describe_source(broken[0].source)}, fails")
        found = self.type(value)
        with self._facts.scoped():
            if not all(self._facts.try_add(Fact(claim.value, "assumed", USER)) for claim in claims):
                raise InputError(f"{refusal}: no sizes of the other symbols then meet its constraints")
            found = found.map_dims(self._facts.simplify)
        if not isinstance(found, Tensor) or found.dims is None:
            return None
        shape = found.dims
        dims = self._tensor(value).dims or shape
        if missing := symbols_of(shape):
            raise InputError(f"the shape [{', '.join(map(show, dims))}] needs a size for {_listed(missing)}")
        return tuple(map(int, shape))

    def demands(self, op: Operation | Value | None = None) -> list[Demand]:
        """Return what an op, or the op that defines a value, adds to what the ops before it demand.

        Another op may demand the same, and the ops in its regions or its callee have demands of their own. With no op,
        return the whole program's constraints.
        """
        if op is None:
            facts = self.reduced_facts
        else:
            owner = op if isinstance(op, Operation) else self._locate(op)[1].owner
            facts = self._facts_of(owner) if isinstance(owner, Operation) else []
        return list(map(self._as_demand, facts))

    def _facts_of(self, op: Operation) -> list[Fact]:
        """An op in a callee has those of every call."""
        outcomes = [frame.steps[op] for frame in self._walker.frame.with_callees() if op in frame.steps]
        facts = list(dict.fromkeys(fact.of(op) for outcome in outcomes for fact in outcome.facts))
        return facts + [Fact(0, "required", op) for failure in self._walker.failures_if_reached if failure.source is op]

    @property
    def _facts(self) -> Facts:
        return self._walker.facts

    def _tensor(self, value: Value) -> Tensor:
        found = self.type(value)
        return found if isinstance(found, Tensor) else UNKNOWN

    def _as_demand(self, fact: Fact) -> Demand:
        source = describe_source(fact.source)
        on_inputs = self.symbols.are_inputs(fact.condition)
        return Demand(as_expr(fact.condition), fact.kind, source, fact.reason, on_inputs)

    def _compare(self, a: Value, b: Value, claim: Callable[[Shape, Shape], Dim]) -> Verdict:
        x = self._tensor(a).dims
        y = self._tensor(b).dims
        return Verdict.UNKNOWN if x is None or y is None else Verdict(self._facts.decide(claim(x, y)))

    def _upper_bound(self, dim: Dim) -> int | None:
        """Intervals miss what relates two symbols, such as `hits <= 3*N`, so bisect with the prover."""
        low, high = self._facts.bounds(dim)
        if low < high > _UNBOUNDED:
            if not self._facts.holds(le(dim, _UNBOUNDED)):
                return None
            high = _UNBOUNDED
        while low < high:
            middle = (low + high) // 2
            if self._facts.holds(le(dim, middle)):
                high = middle
            else:
                low = middle + 1
        return high

    def _given(self, claims: list[Claim], refusal: str) -> Queries:
        """Infer again at sizes to which one of the engine's assumptions must give way."""
        request = replace(self._request, assumptions=[*self.assumptions, *claims], may_assume=None)
        request, walker = walk_giving_way(request)
        if walker.failures:
            raise InputError(f"{refusal}: {describe_source(walker.failures[0].source)}: {walker.failures[0].problem}")
        return Queries(request, walker)


def _public_element(element: Element) -> sympy.Expr | float | None:
    if isinstance(element, int | Expr):
        return as_expr(element)
    return element if isinstance(element, float) else None


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
