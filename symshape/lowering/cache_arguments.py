"""The arguments that say how full a cache is or where packed sequences start. No program runs on random ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xdsl.ir import BlockArgument, SSAValue

from symshape.dims import Dim, Expr, Symbol, evaluate, symbols_of
from symshape.inference import Activation
from symshape.ir import BUILT_IN, SymOp, Tensor
from symshape.ir.dtypes import BOOL, INTEGERS
from symshape.rules.cached_attention import cached_attention
from symshape.rules.packed import gated_delta_net, locate_tokens


class _Source(NamedTuple):
    """An argument from which a length is computed, and what is done to it on the way."""

    position: int
    is_summed: bool
    subtracted: int


def cache_arguments(main: Activation, sizes: Mapping[Symbol, int]) -> dict[int, int | list[int]]:
    """Return, by their positions, what to fill arguments with so that nothing is padding.

    The lengths are either arguments themselves, or are counted in a mask.
    """
    fillings: dict[int, int | list[int]] = {}
    for step in main.steps():
        if not isinstance(op := step.op, SymOp):
            continue
        for name, filling in _lengths(main, op, sizes).items():
            for source in _integer_sources(main, op.operands_named([name])):
                if isinstance(filling, int):
                    fillings.setdefault(source.position, 1 if source.is_summed else filling + source.subtracted)
                elif _size(main, main.body.args[source.position], 0, sizes) == len(filling):
                    fillings.setdefault(source.position, filling)
    return fillings


def _lengths(main: Activation, op: SymOp, sizes: Mapping[Symbol, int]) -> Mapping[str, int | list[int]]:
    """Return what suits the op's operands, by their names."""
    if op.declaration is cached_attention:
        return _cache_lengths(main, op, sizes)
    if op.declaration in (locate_tokens, gated_delta_net):
        return _even_offsets(main, op, sizes)
    return {}


def _cache_lengths(main: Activation, op: SymOp, sizes: Mapping[Symbol, int]) -> dict[str, int]:
    """Where the sizes leave it open, the new tokens are a prompt if that fits the cache, and otherwise extend it."""
    query, past, total_length = op.operands_named(["query", "past_key", "total_length"])
    steps = _size(main, query, 1, sizes)
    room = _size(main, past, 2, sizes)
    if steps is None or room is None:
        return {}
    total = steps if steps <= room or op.given_attributes.get("sliding") else room + steps
    if (fixed := _element(main, total_length)) is not None and _is_known(fixed, sizes):
        total = evaluate(fixed, sizes)
    return {"last_positions": total - 1, "total_length": total, "query_lengths": steps}


def _even_offsets(main: Activation, op: SymOp, sizes: Mapping[Symbol, int]) -> dict[str, list[int]]:
    """Share the tokens, which are the rows of the first operand, among the sequences."""
    tokens = _size(main, op.operands[0], 0, sizes)
    for offsets in op.operands_named(["offsets"]):
        count = _size(main, offsets, 0, sizes)
        if tokens is not None and count is not None and count > 1:
            return {"offsets": [tokens * index // (count - 1) for index in range(count)]}
    return {}


def _size(main: Activation, value: SSAValue, axis: int, sizes: Mapping[Symbol, int]) -> int | None:
    given = main.type(value)
    if isinstance(given, Tensor) and given.dims and _is_known(given.dims[axis], sizes):
        return evaluate(given.dims[axis], sizes)
    return None


def _element(main: Activation, value: SSAValue) -> Dim | None:
    given = main.type(value)
    if isinstance(given, Tensor) and given.contents and isinstance(first := given.contents[0], int | Expr):
        return first
    return None


def _is_known(dim: Dim, sizes: Mapping[Symbol, int]) -> bool:
    return set(symbols_of([dim])) <= sizes.keys()


def _integer_sources(main: Activation, lengths: list[SSAValue]) -> Iterator[_Source]:
    """Yield the arguments whose elements these lengths are computed from."""
    pending = [(length, False, 0) for length in lengths]
    seen = set()
    while pending:
        value, is_summed, subtracted = pending.pop()
        given = main.type(value)
        if value in seen or not isinstance(given, Tensor) or (given.contents and None not in given.contents):
            continue
        seen.add(value)
        if isinstance(value, BlockArgument):
            if value.block is main.body and given.dtype in INTEGERS | BOOL:
                yield _Source(value.index, is_summed, subtracted)
        elif isinstance(op := value.owner, SymOp):
            unread = op.operands_named(op.declaration.traits.shape_only)
            is_summed |= op.declaration is BUILT_IN["reduce_sum"]
            if op.declaration is BUILT_IN["sub"] and isinstance(amount := _element(main, op.operands[1]), int):
                subtracted += amount
            pending += [(operand, is_summed, subtracted) for operand in op.operands if operand not in unread]
