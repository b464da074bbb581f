"""A pass that asks about shapes: `x + expand(bias, shape)` need not expand where `x` has the sum's shape already."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriteWalker, RewritePattern

import symshape
from symshape import ops


@dataclass
class DropExpand(RewritePattern):
    analysis: symshape.Analysis

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter) -> None:
        if op.name != "sym.add" or getattr(expand := op.operands[1].owner, "name", "") != "sym.expand":
            return
        # The shapes may agree only because one of these ops demands it, and the rewrite must not drop a demand.
        if self.analysis.demands(expand) or self.analysis.demands(op):
            return
        if self.analysis.same_shape(op.operands[0], op.results[0]).proved:
            op.operands[1] = expand.operands[0]
            rewriter.notify_op_modified(op)
            if expand.results[0].first_use is None:
                rewriter.erase(expand)
            self.analysis.update()


def drop_expands(program: ModuleOp) -> symshape.Analysis:
    """Rewrite the program, and return an analysis that has kept up with it."""
    analysis = symshape.infer(program)
    PatternRewriteWalker(DropExpand(analysis), listener=analysis.listener).rewrite_module(program)
    return analysis


def model(x, bias):
    rows = ops.expand(bias, ops.shape_of(x))
    cube = ops.expand(bias, [2, x.size(0), 8])
    return {"y": x + rows, "z": x + cube}


if __name__ == "__main__":
    program = symshape.trace(model, x="float32[N, 8]", bias="float32[8]")
    analysis = drop_expands(program)
    print("expands left:", sum(op.name == "sym.expand" for op in program.walk()))
    print(*(f"{name}: {analysis.type(name)}" for name in analysis.outputs), sep="\n")
