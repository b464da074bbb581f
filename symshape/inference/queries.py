"""The questions that a compiler pass asks of an analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import sympy
from xdsl.ir import Block, Operation

from symshape.constraints import Fact, Facts
from symshape.constraints.claims import (
    USER,
    Claim,
    add_assumptions,
    read_binding,
    read_claim,
    read_claims,
    read_expression,
)
from symshape.constraints.nearest import conditions_on_inputs, nearest_sizes
from symshape.constraints.products import ProductProver
from symshape.dims import Dim, Expr, Symbol, all_of, as_expr, broadcastable, eq, show, substitute, symbols_of
from symshape.errors import InputError
from symshape.inference.giving_way import walk_giving_way
from symshape.inference.results import Results, Value
from symshape.ir import Shape, SymOp, Tensor
from symshape.ir.contents import Element
from symshape.ir.provenance import describe_source
from symshape.ir.types import UNKNOWN

Place = Operation | Block | Value | None
"""Where a question is asked: at an op, in a block, or where a value is defined."""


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

    def prove(self, claim: Any, assume: Iterable[Any] = (), *, at: Place = None) -> bool | None:
        """Return True if the claim holds wherever the program runs, False if nowhere, and otherwise None.

        Args:
            assume: conditions that hold for this question alone. A ShapeError says that they cannot.
            at: a place inside a branch or a loop. The answer then holds whenever the program gets there.
        """
        read = read_claim(claim).check_symbols(self.symbols)
        with self._prover_at(at, assume) as prover:
            return read.decide(prover)

    def bounds(self, dim: Any, assume: Iterable[Any] = (), *, at: Place = None) -> tuple[int | None, int | None]:
        """Return the tightest bounds that can be proved of a dim or an expression's text, with None for no bound."""
        size = read_expression(dim).check_symbols(self.symbols).value
        with self._prover_at(at, assume) as prover:
            negated_low = prover.upper_bound(-size)
            return None if negated_low is None else -negated_low, prover.upper_bound(size)

    def simplify(self, dim: Any, assume: Iterable[Any] = (), *, at: Place = None) -> sympy.Expr:
        """Return the simplest form of a dim or an expression's text."""
        size = read_expression(dim).check_symbols(self.symbols).value
        with self._prover_at(at, assume) as prover:
            return as_expr(prover.simplify(size))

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

    def is_no_op(self, op: Operation) -> bool:
        """Whether an op provably gives its first operand.

        Sizes that depend on data may be equal only because a later op demands it, which it would then cease to do.
        """
        if not isinstance(op, SymOp) or len(op.results) != 1 or self.main.step(op) is None:
            return False
        if (no_op_if := op.declaration.traits.no_op_if) is None:
            return False
        types = [value and self.main.given_type(value) for value in (*op.results, *op.arguments)]
        condition = no_op_if(*types, **op.declaration.with_defaults(op.given_attributes))
        return self.symbols.are_inputs(condition) and bool(self.prove(as_expr(condition)))

    def same_shape(self, a: Value, b: Value) -> Verdict:
        """Whether two values have the same shape."""
        return self._compare(a, b, lambda x, y: all_of(*map(eq, x, y)) if len(x) == len(y) else 0)

    def broadcastable(self, a: Value, b: Value) -> Verdict:
        """Whether two values' shapes broadcast with each other, as in NumPy."""
        return self._compare(a, b, lambda x, y: all_of(*map(broadcastable, reversed(x), reversed(y))))

    def shape_at(self, value: Value, sizes: Mapping[Any, int]) -> tuple[int, ...] | None:
        """Return the shape at these sizes of the symbols, which must be sizes at which the program runs."""
        given = self._read_sizes(sizes)
        claims = [read_binding(symbol.name, size) for symbol, size in given.items()]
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

    def nearest_sizes(self, sizes: Mapping[Any, int]) -> dict[str, int]:
        """Move these sizes of input symbols together, as little as it takes to meet the constraints.

        Those that are not given may be any. An InputError says that no such sizes were found.
        """
        given = self._read_sizes(sizes)
        for symbol in given:
            if self.symbols[symbol].kind != "input":
                raise InputError(f"{symbol} is no size of an input")
        nearest = nearest_sizes(self.symbols, conditions_on_inputs(self.symbols, self.reduced_facts), given)
        if nearest is None:
            raise InputError(f"found no sizes near {_listed(f'{s}={n}' for s, n in given.items())} that run")
        return {symbol.name: size for symbol, size in nearest.items()}

    def _read_sizes(self, sizes: Mapping[Any, int]) -> dict[Symbol, int]:
        claims = [read_binding(str(name), size).check_symbols(self.symbols) for name, size in sizes.items()]
        return {claim.symbols[0]: int(size) for claim, size in zip(claims, sizes.values(), strict=True)}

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
        self._check_seen(op)
        frames = list(self._walker.frame.with_callees())
        steps = [(op, frame.steps[op]) for frame in frames if op in frame.steps]
        for expansion in (frame.calls[op] for frame in frames if op in frame.calls and frame.calls[op].is_expansion):
            steps += [(inner, outcome) for inner, outcome in expansion.steps.items() if inner.parent is expansion.body]
        facts = list(dict.fromkeys(fact.of(op) for _, outcome in steps for fact in outcome.facts))
        failing = {failure.source for failure in self._walker.failures_if_reached}
        return facts + ([Fact(0, "required", op)] if any(inner in failing for inner, _ in steps) else [])

    @property
    def _facts(self) -> Facts:
        return self._walker.facts

    @cached_property
    def _prover(self) -> ProductProver:
        return ProductProver(self._facts)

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
        if x is None or y is None:
            return Verdict.UNKNOWN
        return Verdict(self._prover.decide(claim(x, y)))

    @contextmanager
    def _prover_at(self, place: Place, assume: Iterable[Any]) -> Iterator[ProductProver]:
        claims = [claim.check_symbols(self.symbols) for claim in read_claims(assume)]
        facts = self._facts
        if place is None and not claims:  # what the store remembers of earlier questions stays
            yield self._prover
            return
        with facts.scoped():
            for fact in self._facts_around(place):
                facts.try_add(fact)  # on a clash the place is never reached, and any answer is right
            add_assumptions(facts, claims)
            yield ProductProver(facts)

    def _facts_around(self, place: Place) -> list[Fact]:
        """Return what holds in the regions around a place, from the outermost on."""
        frame = self._walker.frame
        block = None
        if isinstance(place, Operation | Block):
            block = place if isinstance(place, Block) else place.parent
            self._check_seen(place if isinstance(place, Operation) else place.parent_op())
        elif place is not None:
            frame, value = self._locate(place)
            block = value.owner if isinstance(value.owner, Block) else value.owner.parent
        while block is not None and len(frames := frame.frames_of(block)) != 1:
            block = block.parent_block()
        scope = None if block is None else frames[0].scopes[block]
        facts: list[Fact] = []
        while scope is not None:
            facts[:0] = scope.own_facts
            scope = scope.outer
        return facts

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
