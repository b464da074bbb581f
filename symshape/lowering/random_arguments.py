"""Random arguments on which a program runs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from symshape.constraints import ClashError, Fact, Facts
from symshape.dims import MAX_SIZE, Dim, Expr, Symbol, eq, evaluate, le, product, show, symbols_of
from symshape.errors import InputError, LimitError
from symshape.inference import Activation, Analysis
from symshape.ir import OptionalType, SequenceType, SymOp, Tensor, Type
from symshape.ir.dtypes import COMPLEX, FLOATS, numpy_dtype
from symshape.ir.provenance import describe_source
from symshape.limits import MAX_RANDOM_ELEMENTS
from symshape.lowering.cache_arguments import cache_arguments
from symshape.lowering.codegen.kernel_lookup import library_kernel
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.sparse import Coo, to_csr
from symshape.wording import did_you_mean

_PREFERRED_SIZES = (3, 2, 4, 5)
_MOST_SEARCHED = 64
"""With more symbols than this, one size for all of them is tried first."""
_MOST_TRIES = 20_000
_FREE_SIZE = 2
"""For what no symbol stands for, such as a sequence's length."""


def random_inputs(analysis: Analysis, sizes: Mapping[str, int], rng: np.random.Generator) -> list[Any]:
    """Return an argument for each input. Symbols that `sizes` leaves out get small sizes that meet the constraints.

    Integers are 0 or 1, so that they can index, and all 0 if an op may index an axis of size 1. Those that say
    how full an attention cache is agree with the sizes.
    """
    types = list(analysis.input_types.values())
    chosen = _choose_sizes(analysis, types, sizes)
    can_index_one = all(size >= 2 for size in _indexed_sizes(analysis.main, chosen))
    maker = _Maker(chosen, rng, largest_integer=int(can_index_one))
    arguments = [maker.value(name, given) for name, given in zip(analysis.inputs, types, strict=True)]
    for position, element in cache_arguments(analysis.main, chosen).items():
        arguments[position][...] = element
    return arguments


def _choose_sizes(analysis: Analysis, types: list[Type], given: Mapping[str, int]) -> dict[Symbol, int]:
    symbols = {symbol.name: symbol for symbol in symbols_of(dim for found in types for dim in found.all_dims())}
    table = analysis.symbols
    aliases = {table[symbol].original or name: symbol for name, symbol in symbols.items()} | symbols
    for name, size in given.items():
        if name not in aliases:
            raise InputError(f"the inputs have no symbol {name!r}{did_you_mean(name, aliases)}")
        if not 0 <= size <= MAX_SIZE:
            raise InputError(f"{name} cannot be {size}")
    bound = {aliases[name]: int(size) for name, size in given.items()}
    conditions = [fact for fact in analysis.facts().log if all(s.name in symbols for s in symbols_of([fact.condition]))]
    conditions += [Fact(room, "required", "a sparse input") for room in _room_for_entries(types)]
    if len(symbols) > _MOST_SEARCHED:
        for size in (*_PREFERRED_SIZES, 1):
            if _meet(conditions, alike := dict.fromkeys(symbols.values(), size) | bound):
                return alike
    facts = Facts(table, [Fact(eq(symbol, size), "assumed", "") for symbol, size in bound.items()])
    at = ", ".join(f"{name}={size}" for name, size in given.items()) or "any small sizes"
    for fact in conditions:
        try:
            facts.add(fact)
        except ClashError:
            needs = f"{show(fact.condition)} is {fact.kind} by {describe_source(fact.source)}"
            raise InputError(f"the program does not run at {at}: {needs}") from None
    for chosen in _assignments(facts, list(symbols.values()), 0, iter(range(_MOST_TRIES))):
        if _meet(conditions, chosen):
            return chosen
    raise InputError(f"found no sizes at which the program runs, given {at}: bind more of {', '.join(symbols)}")


def _meet(facts: list[Fact], sizes: Mapping[Symbol, int]) -> bool:
    return all(evaluate(fact.condition, sizes) for fact in facts)


def _room_for_entries(types: list[Type]) -> Iterator[Dim]:
    for given in types:
        if isinstance(given, Tensor) and given.nnz is not None and given.dims is not None:
            yield le(given.nnz, product(given.dims[: given.sparse_dims if given.layout == "coo" else None]))


def _assignments(facts: Facts, symbols: list[Symbol], done: int, budget: Iterator[int]) -> Iterator[dict[Symbol, int]]:
    """Yield candidates by a depth-first search, in which each size tried takes one item of `budget`.

    It fixes one free symbol, trying the preferred sizes first and 0 last. The fact store says what that leaves for the
    rest. As it may miss a clash, the caller tests each candidate.
    """
    values = [facts.simplify(symbol) for symbol in symbols]
    if not (free := symbols_of(values)) or done > 4 * _MOST_SEARCHED:
        rest = dict.fromkeys(free, _FREE_SIZE)
        yield {symbol: evaluate(value, rest) for symbol, value in zip(symbols, values, strict=True)}
        return
    low, high = facts.bounds(free[0])
    preferred = [size for size in (_PREFERRED_SIZES[done % len(_PREFERRED_SIZES)], 2) if low <= size <= high]
    positive = range(max(low, 1), min(high, low + _MOST_TRIES // 4) + 1)
    sizes = itertools.chain(preferred, positive, [0] if low == 0 else [])
    for size, _ in zip(dict.fromkeys(sizes), budget, strict=False):
        narrowed = facts.fork()
        try:
            narrowed.add(Fact(eq(free[0], size), "assumed", ""))
        except ClashError:
            continue
        yield from _assignments(narrowed, symbols, done + 1, budget)


def _indexed_sizes(activation: Activation, sizes: Mapping[Symbol, int]) -> Iterator[int]:
    """Yield the sizes of the axes that computed indices may point into. One that depends on data counts as 1."""
    for step in activation.steps():
        if step.callee:
            yield from _indexed_sizes(step.callee, sizes)
        op = step.op
        if not isinstance(op, SymOp) or not any(_is_computed(activation.type(x)) for x in _index_operands(op)):
            continue
        if isinstance(indexed := activation.type(op.operands[0]), Tensor):
            dims = indexed.dims or (1,)
            axis = op.declaration.with_defaults(op.given_attributes).get("axis")
            if isinstance(axis, int):
                dims = (dims[axis % len(dims)],)
            for dim in dims:
                yield evaluate(dim, sizes) if set(symbols_of([dim])) <= sizes.keys() else 1


def _index_operands(op: SymOp) -> Sequence[SSAValue]:
    """A user's op does not say which those are, so any but the first may be."""
    if not op.declaration.is_built_in:
        return op.operands[1:]
    kernel = library_kernel(op.declaration)
    return op.operands_named([kernel.indices]) if kernel and kernel.indices else ()


def _is_computed(indices: Type) -> bool:
    return isinstance(indices, Tensor) and indices.dtype not in FLOATS | COMPLEX and indices.contents is None


@dataclass
class _Maker:
    sizes: Mapping[Symbol, int]
    rng: np.random.Generator
    largest_integer: int

    def value(self, name: str, given: Type) -> Any:
        if isinstance(given, OptionalType):
            is_there = given.present is None or evaluate(given.present, self.sizes)
            return self.value(name, given.element) if is_there else None
        if not isinstance(given, Tensor | SequenceType) or given.dtype is None or given.dims is None:
            raise InputError(f"cannot make up the input {name!r}, of type {given}: give it a dtype and a shape")
        shape = tuple(map(self._size, given.dims))
        if isinstance(given, SequenceType):
            return [self._dense(given.dtype, shape) for _ in range(self._size(given.length))]
        if given.layout == "dense":
            array = self._dense(given.dtype, shape)
            for index, element in enumerate(given.contents or ()):
                if isinstance(element, Expr):
                    array.flat[index] = evaluate(element, self.sizes)
            return array
        sparse_dims = given.sparse_dims if given.layout == "coo" else len(shape)
        values = self._dense(given.dtype, (self._size(given.nnz), *shape[sparse_dims:]))
        coo = Coo(self._sites(shape[:sparse_dims], len(values)), values, shape)
        return coo if given.layout == "coo" else to_csr(coo)

    def _size(self, dim: Dim | None) -> int:
        return _FREE_SIZE if dim is None else evaluate(dim, self.sizes)

    def _sites(self, grid: tuple[int, ...], count: int) -> Array:
        """Distinct sites, in order."""
        if count == 0:
            return np.zeros((len(grid), 0), np.int64)
        keys = np.sort(self.rng.choice(min(math.prod(grid), MAX_SIZE), count, replace=False))
        digits = []
        for size in reversed(grid):
            keys, digit = np.divmod(keys, size)
            digits.append(digit)
        return np.stack(digits[::-1])

    def _dense(self, dtype: str, shape: tuple[int, ...]) -> Array:
        if math.prod(size or 1 for size in shape) > MAX_RANDOM_ELEMENTS:
            raise LimitError(f"a random input may have {MAX_RANDOM_ELEMENTS:,} elements at most, not {list(shape)}")
        values: Any
        if dtype in FLOATS | COMPLEX:
            values = self.rng.standard_normal(shape, np.float32)
            if dtype in COMPLEX:
                values = values + 1j * self.rng.standard_normal(shape)
        elif dtype == "object":
            values = self.rng.choice(["a", "b", "c"], shape)
        else:
            values = self.rng.integers(0, 1 if dtype == "bool" else self.largest_integer, shape, np.int8, endpoint=True)
        return np.asarray(values).astype(numpy_dtype(dtype), copy=False)
