import numpy as np
import pytest
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern
from xdsl.rewriter import InsertPoint, Rewriter

import symshape
from symshape import InputError, ShapeError, ops


@pytest.fixture
def analysis():
    return symshape.infer(symshape.trace(lambda x, w: {"y": x @ w}, x="float32[N, 5]", w="float32[5, 3]"))


class PadInnerAxis(RewritePattern):
    def __init__(self, analysis):
        self.analysis = analysis

    def match_and_rewrite(self, op, rewriter):
        call = ops.read(op)
        if call is None or call.function is not ops.matmul:
            return
        x, w = call.operands
        if extra := -self.analysis.shape(w)[0] % 8:
            with ops.building(rewriter, self.analysis) as edit:
                edit.replace(op, ops.pad(x, [0, 0, 0, extra]) @ ops.pad(w, [0, 0, extra, 0]))


def test_a_pattern_builds_ops_and_the_analysis_follows(analysis):
    PatternRewriteWalker(PadInnerAxis(analysis)).rewrite_module(analysis.program)
    assert [str(analysis.type(operand)) for operand in analysis.value("y").owner.operands] == [
        "float32[N, 8]",
        "float32[8, 3]",
    ]
    assert analysis.to_dict() == symshape.infer(analysis.program).to_dict()
    x = np.arange(10, dtype=np.float32).reshape(2, 5)
    w = np.arange(15, dtype=np.float32).reshape(5, 3)
    np.testing.assert_array_equal(symshape.compile(analysis)(x, w)[0], x @ w)


def test_a_read_op_can_be_built_again():
    analysis = symshape.infer(symshape.trace(lambda x: {"y": ops.flatten(x, start=1)}, x="float32[A, B, C]"))
    old = analysis.value("y").owner
    call = ops.read(old)
    assert call.attributes == {"start": 1, "end": -1}
    with ops.building(InsertPoint.before(old), analysis) as edit:
        edit.replace(old, call.function(*call.operands, **call.attributes | {"start": 0}))
    assert str(analysis.type("y")) == "float32[A*B*C]"


def test_a_block_that_raises_leaves_the_program_alone(analysis):
    text = str(analysis.program)
    op = analysis.value("y").owner
    with pytest.raises(InputError, match="replace that value"), ops.building(InsertPoint.after(op)) as edit:
        edit.replace(op, ops.relu(op.results[0]))
    assert str(analysis.program) == text
    assert len(list(op.results[0].uses)) == 1


def test_a_value_that_the_analysis_has_not_seen_is_an_error(analysis):
    y = analysis.value("y")
    with ops.building(InsertPoint.after(y.owner)):
        new = ops.relu(y).ssa
    with pytest.raises(InputError, match="has not seen"):
        analysis.shape(new)
    analysis.update()
    assert analysis.shape(new) == analysis.shape(y)


def test_no_query_is_answered_after_a_failed_update(analysis):
    y = analysis.value("y")
    with pytest.raises(ShapeError), ops.building(InsertPoint.after(y.owner), analysis):
        bad = ops.matmul(y, analysis.value("w")).ssa
    with pytest.raises(InputError, match="last update"):
        analysis.shape("x")
    Rewriter.erase_op(bad.owner)
    analysis.update()
    assert str(analysis.type("y")) == "float32[N, 3]"
