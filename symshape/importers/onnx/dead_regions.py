"""The values whose shapes a runtime must not be told.

When a runtime loads a model it infers shapes in every subgraph, and refuses the model if an op fails. PyTorch exports
`squeeze` as an If whose one branch squeezes a size of 1. That loads as long as the size is not known to be 3. So where
a region cannot run, whatever it reads must stay as vague as it was, and so must all that this is computed from.
"""

from __future__ import annotations

from xdsl.ir import Block, Operation, Region, SSAValue

from symshape.inference import Analysis
from symshape.ir import Tensor
from symshape.ir.structure import IfOp, LoopOp


def values_leading_to_dead_regions(analysis: Analysis) -> set[SSAValue]:
    pending: list[SSAValue] = []
    for op in analysis.main.body.walk():
        for region in op.regions:
            if _is_ruled_out(analysis, op, region) or _may_fail(analysis, region):
                pending += region.block.args
                pending += _values_in(region)
    found: set[SSAValue] = set()
    followed: set[Operation] = set()
    while pending:
        value = pending.pop()
        found.add(value)
        maker = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
        if maker not in followed and isinstance(maker, Operation) and value not in analysis.main.body.args:
            followed.add(maker)
            pending += _values_in(maker)
    return found


def _values_in(part: Operation | Region) -> list[SSAValue]:
    return [value for op in part.walk() for value in (*op.operands, *op.results)]


def _is_ruled_out(analysis: Analysis, op: Operation, region: Region) -> bool:
    def is_always(value: SSAValue, truth: bool) -> bool:
        found = analysis.main.type(value)
        return isinstance(found, Tensor) and found.contents == (int(truth),)

    if isinstance(op, IfOp):
        return is_always(op.condition, region is op.otherwise)
    return isinstance(op, LoopOp) and (is_always(op.condition, False) or is_always(op.limit, False))


def _may_fail(analysis: Analysis, region: Region) -> bool:
    steps = map(analysis.main.step, list(region.block.ops)[:-1])
    return any(step is None or step.failure is not None or step.gave_up for step in steps)
