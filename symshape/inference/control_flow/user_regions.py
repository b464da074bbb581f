"""Inferring a region for a user's rule, which says only when the region runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from xdsl.dialects.builtin import ShapedType
from xdsl.ir import Operation, Region

from symshape.dims import Dim, as_dim
from symshape.errors import InputError
from symshape.inference.control_flow.joins import join
from symshape.inference.control_flow.regions import carry_out, rule_out, visit
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.walker import Walker
from symshape.ir import Type, UnresolvedError


def infer_region(
    walker: Walker, cx: RuleContext, region: Region, arguments: Sequence[Type], when: Dim | None, repeats: bool
) -> list[Type]:
    if not any(region is own for own in cx.op.regions):
        raise InputError("infer_region takes one of the op's own regions")
    if not all(isinstance(argument, Type) for argument in arguments):
        raise InputError("infer_region takes a Tensor for each of the block's arguments")
    if len(region.blocks) != 1:
        raise UnresolvedError("its region does not have one block")
    cx.is_cacheable = False
    entered = None if when is None else cx.simplify(as_dim(when))
    if entered == 1 and not repeats:
        return walker.run_block(region.block, arguments)

    inner = visit(walker, 1 if entered is None else entered, lambda: walker.run_block(region.block, arguments))
    if inner.failures:
        rule_out(walker, cx, inner, entered)
    else:
        carry_out(walker, cx, inner, entered)

    def if_outer(size: Dim, _same: Dim) -> Dim | None:
        return size if inner.is_outer(size) else None

    widen = cache(cx.derived_from)
    return [join(result, result, if_outer, widen) for result in inner.results]


def skips_tensors(walker: Walker, op: Operation) -> bool:
    """Whether a region that was not inferred computes tensors, and so may demand something of their sizes."""
    blocks = [block for region in op.regions for block in region.blocks if block not in walker.frame.scopes]
    results = (result for block in blocks for inner in block.walk() for result in inner.results)
    return any(isinstance(result.type, ShapedType | Type) for result in results)
