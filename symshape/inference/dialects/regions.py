"""The regions of an expanded op. They are not copied into its translation, which runs them where they stand.

So each op in them has its own demands and its own place in messages, and may be one of ours or have a user's rule.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from xdsl import irdl
from xdsl.ir import Block, Operation, SSAValue

from symshape.dims import Dim
from symshape.inference.control_flow.joins import join
from symshape.inference.walk.context import RuleContext
from symshape.inference.walk.state import Frame
from symshape.inference.walk.walker import HANDLERS, Walker
from symshape.ir import Type
from symshape.ir.provenance import values_defined_by
from symshape.ir.structure import StructureOp


class RegionOp(StructureOp):
    """Calls a `block` of the user's module. Its operands stand for the block's arguments, and then for its `captures`.

    Only a translation has one, so it is no part of the dialect.
    """

    name = "sym.region"
    traits = irdl.traits_def()


def read_from_outside(ops: Sequence[Operation], arguments: Sequence[SSAValue] = ()) -> list[SSAValue]:
    """Return the operands of these ops that neither they nor these arguments define."""
    own = {*arguments, *(value for op in ops for value in values_defined_by(op))}
    return list(dict.fromkeys(value for op in ops for value in op.operands if value not in own))


def _infer_region(walker: Walker, op: RegionOp, _cx: RuleContext, operands: list[Type]) -> Sequence[Type]:
    block: Block = op.note("block")
    parameters = [*block.args, *op.note("captures")]
    passed = dict(zip(parameters, op.operands, strict=True))
    region = Frame(block, caller=(walker.frame, op), passed=passed, is_expansion=True)
    region.types.update(zip(parameters, operands, strict=True))
    walker.frame.calls[op] = region
    with walker.inside(walker.scope, region):
        results = walker.run_block(block, operands[: len(block.args)])
    # What the region's ops demand is forgotten once it is left.
    region.types.update({value: walker.scope.simplified[found] for value, found in region.types.items()})
    return results


HANDLERS[RegionOp.name] = _infer_region


def types_in_regions(cx: RuleContext, expansion: Frame) -> dict[SSAValue, Type]:
    """Return the types in an op's regions. Those of a while's test, which runs in two places, are joined."""
    trips = [outcome.trips.total for outcome in expansion.steps.values() if outcome.trips]
    widen = partial(cx.derived_from, *trips)
    types: dict[SSAValue, Type] = {}
    for region in expansion.regions():
        for value, found in region.types.items():
            if cx.op.is_ancestor(value.owner):
                types[value] = join(types[value], found, _if_same, widen) if value in types else found
    return types


def _if_same(a: Dim, b: Dim) -> Dim | None:
    return a if a == b else None
