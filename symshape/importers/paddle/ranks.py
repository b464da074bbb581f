"""Translating an op that needs an operand's rank, where the saved one may be false.

The op becomes a branch for each rank that the operand may have, so that the rules decide which one counts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.kit import Item
from symshape.importers.paddle.node import DoubtedRankError, Node, Outputs

Translator = Callable[[Node], Outputs]


def translate_at_true_ranks(node: Node, translator: Translator) -> Sequence[Item | None]:
    try:
        return node.translate(translator)
    except DoubtedRankError as doubted:
        position = doubted.position
    saved = node.saved_type(position)
    others = [len(saved.dims) + error for error in sorted(saved.rank_errors) if len(saved.dims) + error >= 0]
    return _by_cases(node, translator, position, [*others, len(saved.dims)])


def _by_cases(node: Node, translator: Translator, position: int, ranks: Sequence[int]) -> Sequence[SSAValue]:
    x = node.input(position)
    rank, *others = ranks
    if not others:
        node.add("declared_as", x, rank=rank)
        return _at_rank(node, translator, position, rank)
    has_rank = node.one("equal", node.count_axes(x), rank)
    then = partial(_at_rank, node, translator, position, rank)
    return node.emitter.branch(has_rank, then, partial(_by_cases, node, translator, position, others))


def _at_rank(node: Node, translator: Translator, position: int, rank: int) -> Sequence[SSAValue]:
    node.tried_ranks[position] = rank
    try:
        result, *_ = translate_at_true_ranks(node, translator)
    except InputError as error:  # which counts only if the operand has this rank
        node.add("demand", node.constant(False), what=f"at rank {rank}, {error}")
        result = node.input(position)
    del node.tried_ranks[position]
    assert isinstance(result, SSAValue), "an op that asks for a rank gives one tensor"
    return [result]
