"""xDSL's own tools on the dialect."""

import pytest
from xdsl.context import Context
from xdsl.transforms.common_subexpression_elimination import CommonSubexpressionElimination
from xdsl.transforms.dead_code_elimination import DeadCodeElimination
from xdsl.utils.exceptions import VerifyException

import symshape
from symshape import ops
from tests.importers.onnx.models import parse


def names(program):
    return [op.name.removeprefix("sym.") for op in program.walk()][2:-1]


def test_a_clone_has_the_same_report():
    program = symshape.load(parse("g (float[N, K] x, float[3, 2] w) => (float[] y) { h = Relu(x)  y = MatMul(h, w) }"))
    report = symshape.infer(program.clone()).to_dict()
    assert report == symshape.infer(program).to_dict()
    assert list(report["values"]) == ["x", "w", "h", "y"]
    assert report["constraints"][0]["source"] == "MatMul 'y'"


def test_dce_keeps_an_unused_op_that_may_demand_something():
    def model(x, w):
        ops.tanh(ops.relu(x))
        x @ w
        return x

    program = symshape.trace(model, x="float32[N, K]", w="float32[3, 2]")
    DeadCodeElimination().apply(Context(), program)
    assert names(program) == ["matmul"]
    assert symshape.infer(program).prove("K == 3") is True


def test_cse_merges_pure_ops_and_keeps_the_outputs_names():
    program = symshape.trace(lambda x: {"a": ops.relu(x), "b": ops.relu(x)}, x="float32[N]")
    CommonSubexpressionElimination().apply(Context(), program)
    assert names(program) == ["relu"]
    assert symshape.infer(program).outputs == ["a", "b"]


def test_an_op_has_accessors():
    program = symshape.trace(lambda x, y: ops.concat(ops.clip(x, None, y), x, axis=1), x="int64[N, 2]", y="int64[]")
    clip, concat = list(program.walk())[2:4]
    x, y = clip.parent.args
    assert (clip.x, clip.low, clip.high) == (x, None, y)
    assert (concat.xs, concat.axis) == ((clip.results[0], x), 1)


def branch_and_loop(x, flag):
    (picked,) = ops.cond(flag, lambda: ops.relu(x), lambda: x)
    return ops.loop(lambda _index, carried: (flag, ops.neg(carried)), picked, limit=3)


@pytest.mark.parametrize("name", ["sym.if", "sym.loop"])
def test_a_region_that_yields_too_little_does_not_verify(name):
    program = symshape.trace(branch_and_loop, x="float32[N]", flag="bool[]")
    program.verify()
    (op,) = (op for op in program.walk() if op.name == name)
    terminator = op.regions[0].block.last_op
    terminator.operands = terminator.operands[:-1]
    with pytest.raises(VerifyException, match="yield"):
        program.verify()


def test_a_call_with_too_few_arguments_does_not_verify(tmp_path):
    path = tmp_path / "call.mlir"
    path.write_text("""
        sym.func @main(%x: float32[N]) { %y = sym.call @f(%x) sym.return %y }
        sym.func @f(%a) { sym.return %a }""")
    program = symshape.load(path)
    (call,) = (op for op in program.walk() if op.name == "sym.call")
    call.operands = []
    with pytest.raises(VerifyException, match="argument"):
        program.verify()


def test_a_users_op_hides_a_built_in_one_only_from_the_user(own_registries):
    @symshape.op
    def det(cx, x):
        return symshape.Tensor(x.dtype, [7])

    program = symshape.trace(lambda x: {"mine": ops.det(x), "ours": ops.built_in.det(x)}, x="float32[3, 3]")
    assert [symshape.infer(program).shape(name) for name in ("mine", "ours")] == [(7,), ()]
    assert symshape.infer(parse("g (float[3, 3] x) => (float[] y) { y = Det(x) }")).shape("y") == ()
