"""The arguments that say how full an attention cache is, which no program runs on if they are random."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from xdsl.ir import BlockArgument, SSAValue

from symshape.dims import Dim, Expr, Symbol, evaluate, symbols_of
from symshape.inference import Activation
from symshape.ir import BUILT_IN, SymOp, Tensor
from symshape.ir.dtypes import BOOL, INTEGERS
from symshape.rules.fused_attention import cached_attention


def cache_arguments(main: Activation, sizes: Mapping[Symbol, int]) -> dict[int, int]:
    """Return, by their positions, what to fill arguments with so that nothing is padding.

    The lengths are either arguments themselves, or are counted in a mask.
    """
    fillings: dict[int, int] = {}
    for step in main.steps():
        if not isinstance(op := step.op, SymOp) or op.declaration is not cached_attention:
            continue
        if (total := _total_length(main, op, sizes)) is None:
            continue
        for name, length in (("last_positions", total - 1), ("total_length", total)):
            for position, is_mask in _integer_sources(main, *op.operands_named([name])):
                fillings.setdefault(position, 1 if is_mask else length)
    return fillings


def _total_length(main: Activation, op: SymOp, sizes: Mapping[Symbol, int]) -> int | None:
    """Where the sizes leave it open, the new tokens are a prompt if that fits the cache, and otherwise extend it."""
    query, past, total = map(main.type, op.operands_named(["query", "past_key", "total_length"]))
    if not (isinstance(query, Tensor) and isinstance(past, Tensor) and isinstance(total, Tensor)):
        return None
    if query.dims is None or past.dims is None:
        return None
    if total.contents and isinstance(fixed := total.contents[0], int | Expr) and _is_known(fixed, sizes):
        return evaluate(fixed, sizes)
    if not _is_known(query.dims[1], sizes) or not _is_known(past.dims[2], sizes):
        return None
    steps = evaluate(query.dims[1], sizes)
    room = evaluate(past.dims[2], sizes)
    return steps if steps <= room else room + steps


def _is_known(dim: Dim, sizes: Mapping[Symbol, int]) -> bool:
    return set(symbols_of([dim])) <= sizes.keys()


def _integer_sources(main: Activation, length: SSAValue) -> Iterator[tuple[int, bool]]:
    """Yield the positions of the arguments whose elements a length is computed from, and whether they are summed."""
    pending = [(length, False)]
    seen = set()
    while pending:
        value, is_summed = pending.pop()
        given = main.type(value)
        if value in seen or not isinstance(given, Tensor) or (given.contents and None not in given.contents):
            continue
        seen.add(value)
        if isinstance(value, BlockArgument):
            if value.block is main.body and given.dtype in INTEGERS | BOOL:
                yield value.index, is_summed
        elif isinstance(op := value.owner, SymOp):
            unread = op.operands_named(op.declaration.traits.shape_only)
            is_summed |= op.declaration is BUILT_IN["reduce_sum"]
            pending += [(operand, is_summed) for operand in op.operands if operand not in unread]
