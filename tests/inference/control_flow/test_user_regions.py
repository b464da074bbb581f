import pytest
from xdsl.dialects import func
from xdsl.dialects.builtin import DYNAMIC_INDEX, ModuleOp, TensorType, f32
from xdsl.ir import Block, Region
from xdsl.irdl import IRDLOperation, irdl_op_definition, region_def, traits_def, var_operand_def, var_result_def
from xdsl.rewriter import InsertPoint
from xdsl.traits import IsTerminator

import symshape
from symshape import dims, ops

MATRIX = TensorType(f32, [DYNAMIC_INDEX] * 2)


@irdl_op_definition
class GroupOp(IRDLOperation):
    name = "regions_test.group"
    inputs = var_operand_def()
    outputs = var_result_def()
    body = region_def()


@irdl_op_definition
class EndOp(IRDLOperation):
    name = "regions_test.end"
    inputs = var_operand_def()
    traits = traits_def(IsTerminator())


def analysed(rule, compute=ops.matmul, **inputs):
    symshape.rule_for(GroupOp)(rule)
    inner = Block(arg_types=[MATRIX] * 2)
    with ops.building(InsertPoint.at_end(inner)):
        result = compute(*inner.args)
    inner.add_op(EndOp(operands=[[result.ssa]]))
    body = Block(arg_types=[MATRIX] * 2)
    group = GroupOp(operands=[body.args], result_types=[[MATRIX]], regions=[Region(inner)])
    body.add_ops([group, func.ReturnOp(group)])
    module = ModuleOp([func.FuncOp("main", ([MATRIX] * 2, [MATRIX]), Region(body))])
    return symshape.infer(module, inputs={"arg0": "M, K", "arg1": "L, N"} | inputs)


def constraints(analysis):
    return [constraint.expr for constraint in analysis.constraints]


def test_a_region_that_runs_once_gives_its_types_and_demands():
    analysis = analysed(lambda cx, op, *operands: cx.infer_region(op.body, *operands))
    assert str(analysis.type(analysis.outputs[0])) == "float32[M, N]"
    assert constraints(analysis) == ["K == L"]
    assert analysis.unchecked == []


def test_a_demand_holds_only_when_the_region_runs():
    analysis = analysed(lambda cx, op, a, b: cx.infer_region(op.body, a, b, when=dims.ge(a.shape[0], 1)))
    assert analysis.prove("K == L") is None
    assert analysis.prove("K == L", assume=["M >= 1"]) is True


def test_a_region_that_always_fails_is_ruled_out():
    def rule(cx, op, a, b):
        cx.infer_region(op.body, a, b, when=dims.ge(a.shape[0], 1))
        return a

    assert constraints(analysed(rule, arg0="M, 2", arg1="3, N")) == ["M == 0"]


def test_a_size_from_a_repeated_region_is_not_one_of_its_own():
    def rule(cx, op, *operands):
        return cx.infer_region(op.body, *operands, repeats=True)

    analysis = analysed(rule, lambda a, _b: ops.cast(ops.nonzero(a), to="float32"))
    (inside,) = (op for op in analysis.program.walk() if op.name == "sym.nonzero")
    assert analysis.shape(analysis.outputs[0])[1] != analysis.shape(inside.results[0])[1]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (lambda cx, op, a, b: a, "its rule does not infer its regions"),
        (lambda cx, op, a, b: cx.infer_region(op.body, a, b, when=None), "it is not known when its region runs"),
    ],
)
def test_a_demand_that_does_not_come_out_is_unchecked(rule, reason):
    analysis = analysed(rule)
    assert constraints(analysis) == []
    assert [entry.reason for entry in analysis.unchecked] == [reason]


def test_wrong_arguments_are_named():
    with pytest.raises(symshape.InputError, match="takes 2 arguments, but is given 1"):
        analysed(lambda cx, op, a, b: cx.infer_region(op.body, a))
    with pytest.raises(symshape.InputError, match="a Tensor for each"):
        analysed(lambda cx, op, a, b: cx.infer_region(op.body, *op.operands))
