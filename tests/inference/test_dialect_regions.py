"""Other dialects' control flow in a user's module: inferred through translations, and answered by the module's ops."""

import numpy as np
import pytest
from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import IndexType
from xdsl.rewriter import InsertPoint, Rewriter

import symshape
from symshape import InputError, Tensor, Verdict, ops
from symshape.inference.walk.walker import HANDLERS
from symshape.ir.syntax.program import parse_program
from symshape.passes import InferPass
from tests.inference.test_dialects import INDICES, VECTOR
from tests.programs import constraints, shapes

DOUBLE = "func.func @double(%a: V) -> V { %b = tensor.concat dim(0) %a, %a : (V, V) -> V  func.return %b : V }"
BRANCH = """%n = tensor.dim %x, %c0 : V
    %long = arith.cmpi sgt, %n, %c4 : index
    %out = scf.if %long -> (V) {
      %empty = tensor.empty(%n) : V
      %sum = arith.addf %empty, %y : V
      %twice = func.call @double(%sum) : (V) -> V
      scf.yield %twice : V
    } else {
      scf.yield %y : V
    }"""
LOOP = """%n = tensor.dim %y, %c0 : V
    %out = scf.for %i = %c1 to %n step %c2 iter_args(%grown = %x) -> (V) {
      %next = tensor.concat dim(0) %grown, %y : (V, V) -> V
      scf.yield %next : V
    }"""
WHILE = """%n = tensor.dim %y, %c0 : V
    %count, %out = scf.while (%i = %c0, %a = %x) : (index, V) -> (index, V) {
      %tested = func.call @double(%a) : (V) -> V
      %more = arith.cmpi slt, %i, %n : index
      scf.condition(%more) %i, %a : index, V
    } do {
    ^bb0(%j: index, %b: V):
      %following = arith.addi %j, %c1 : index
      %next = tensor.concat dim(0) %b, %x : (V, V) -> V
      scf.yield %following, %next : index, V
    }"""
ONCE = """%out = scf.execute_region -> V {
      %twice = func.call @double(%y) : (V) -> V
      scf.yield %twice : V
    }"""


def module_of(body, others=DOUBLE):
    text = f"{others} func.func @main(%x: V, %y: V) -> V {{ {INDICES} {body} func.return %out : V }}"
    return parse_program(text.replace("V", VECTOR))


def op_named(analysis, name):
    return analysis.value(name).owner


@pytest.mark.parametrize(
    ("body", "meaning"),
    [
        (BRANCH.replace("%empty, %y", "%x, %y"), lambda x, y: np.tile(x + y, 2) if len(x) > 4 else y),
        (LOOP, lambda x, y: np.concatenate([x, *(y for _ in range(1, len(y), 2))])),
        (WHILE, lambda x, y: np.tile(x, 1 + len(y))),
        (ONCE, lambda x, y: np.tile(y, 2)),
    ],
)
@pytest.mark.parametrize("size", [0, 1, 2, 5])
def test_a_module_in_memory_is_inferred_and_runs(body, meaning, size):
    x, y = np.random.default_rng(size).random((2, size), np.float32)
    analysis = symshape.infer(module_of(body))
    (result,) = symshape.compile(analysis, check_shapes=True)(x, y)
    np.testing.assert_array_equal(result, meaning(x, y))
    assert analysis.shape_at("out", {"x_0": size, "y_0": size}) == result.shape


def test_an_op_in_a_region_has_its_own_demands_and_the_regions_facts():
    analysis = symshape.infer(module_of(BRANCH))
    assert [str(demand.condition) for demand in analysis.demands(op_named(analysis, "sum"))] == ["x_0 == y_0"]
    assert analysis.demands(op_named(analysis, "empty")) == analysis.demands("out") == []
    assert "arith.addf 'sum'" in analysis.constraints[0].source
    assert analysis.bounds("y_0", at="empty") == analysis.bounds("y_0", at="twice/b") == (5, None)
    assert analysis.bounds("y_0") == (0, None)
    assert analysis.same_shape(analysis.value("empty"), analysis.value("sum")) is Verdict.YES


def test_ties_reach_into_regions():
    analysis = symshape.infer(
        module_of(ONCE.replace("%twice = func.call @double(%y) : (V) ->", "%twice = math.exp %y :"))
    )
    assert analysis.equal_axes("y", 0, tied=True) == [("y", 0), ("out", 0), ("twice", 0)]


def test_nothing_in_a_whiles_test_is_reported_for_one_run_alone():
    analysis = symshape.infer(module_of(WHILE))
    assert shapes(analysis, "b") == ["x_0*(iteration + 1)"]
    assert analysis.same_shape("a", "x") is analysis.same_shape("a", "b") is Verdict.UNKNOWN
    assert analysis.prove("y_0 >= 1", at="more") is None
    assert analysis.prove("y_0 >= 1", at="following") is True
    assert not [name for name in analysis.types() if "/" in name]


def test_update_follows_a_rewrite_in_a_region_and_refuses_to_answer_before():
    analysis = symshape.infer(module_of(LOOP))
    old = op_named(analysis, "next")
    new = tensor.ConcatOp([*old.operands, analysis.value("x")], old.dim, old.result.type)
    Rewriter.replace_op(old, new)
    with pytest.raises(InputError, match="has not seen"):
        analysis.type(new.result)
    analysis.update()
    assert analysis.shape_at("out", {"x_0": 1, "y_0": 4}) == (11,)
    assert analysis.types() == symshape.infer(analysis.program).types()


def test_update_follows_a_rewrite_in_a_function_that_a_translation_copies():
    size = "func.func @size() -> index { %n = arith.constant 3 : index  func.return %n : index }"
    body = """%n = "stablehlo.composite"() <{name = "acme.size", decomposition = @size}> : () -> index
    %out = tensor.empty(%n) : V"""
    analysis = symshape.infer(module_of(body, size))
    assert shapes(analysis, "out") == ["3"]
    old = next(op for op in analysis.program.walk() if isinstance(op, arith.ConstantOp))
    Rewriter.replace_op(old, arith.ConstantOp.from_int_and_width(7, IndexType()))
    analysis.update()
    assert shapes(analysis, "out") == ["7"]


def test_a_region_may_hold_ops_of_ours_and_ops_with_a_users_rule(monkeypatch):
    monkeypatch.setitem(HANDLERS, "acme.head", None)  # so that the rule is gone after the test
    symshape.rule_for("acme.head")(lambda cx, op, x: Tensor(x.dtype, (x.shape[0] // 2,)))
    analysis = symshape.infer(module_of(ONCE.replace("func.call @double", '"acme.head"')))
    head = op_named(analysis, "twice")
    with ops.building(InsertPoint.after(head), analysis):
        padded = ops.pad(head.results[0], [1, 2]).named("padded")
    assert shapes(analysis, "out", "padded") == ["y_0 // 2", "y_0 // 2 + 3"]
    InferPass().apply(None, analysis.program)
    assert str(padded.ssa.type) == "float32[y_0 // 2 + 3]"
    assert str(head.attributes["sym.types"].data[0]) == "float32[y_0 // 2]"


def test_stablehlos_regions_are_followed_in_place_too():
    body = """%n = tensor.dim %x, %c0 : V
    %long = arith.cmpi sgt, %n, %c4 : index
    %test = tensor.from_elements %long : tensor<i1>
    %out = "stablehlo.if"(%test) ({
      %sum = "stablehlo.add"(%x, %y) : (V, V) -> V
      "stablehlo.return"(%sum) : (V) -> ()
    }, {
      "stablehlo.return"(%x) : (V) -> ()
    }) : (tensor<i1>) -> V"""
    analysis = symshape.infer(module_of(body))
    assert constraints(analysis) == ["x_0 <= 4 or x_0 == y_0"]
    assert "stablehlo.add 'sum'" in analysis.constraints[0].source
    assert analysis.bounds("x_0", at="sum") == (5, None)


def test_a_body_is_recognised_as_in_a_file():
    body = """%zero = arith.constant dense<0.0> : tensor<f32>
    %sum = "stablehlo.reduce"(%x, %zero) <{dimensions = array<i64: 0>}> ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = "stablehlo.add"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      "stablehlo.return"(%c) : (tensor<f32>) -> ()
    }) : (V, tensor<f32>) -> tensor<f32>
    %total = tensor.extract %sum[] : tensor<f32>
    %out = tensor.splat %total[%c1] : V"""
    lowered = symshape.compile(module_of(body))
    assert lowered(*np.ones((2, 3), np.float32))[0] == [3]
    assert "for iteration" not in lowered.source


def test_several_blocks_are_not_taken_for_the_first_and_every_such_op_is_unchecked():
    jump = "func.func @jump(%a: V) -> V { cf.br ^end  ^end: func.return %a : V }"
    body = """%z = func.call @jump(%x) : (V) -> V
    %out = scf.execute_region -> V { cf.br ^end  ^end: scf.yield %z : V }"""
    analysis = symshape.infer(module_of(body, jump))
    assert shapes(analysis, "z", "out") == ["unknown", "unknown_2"]
    assert [entry.source.split(" at ")[0] for entry in analysis.unchecked] == [
        "func.call 'z'",
        "scf.execute_region 'out'",
    ]


def test_a_loop_keeps_what_it_carries_alive():
    peak = symshape.cost(module_of(LOOP), bind={"x_0": 1000, "y_0": 2}).to_dict()["peak_bytes"]
    assert peak // 4000 == 3  # the input, what is carried, and what follows


def test_constants_keep_their_bits_and_their_resources():
    module = parse_program("""func.func @main() -> (tensor<2xf32>, tensor<2xf32>) {
      %a = arith.constant dense<[0xFF800000, 0x3F800000]> : tensor<2xf32>
      %b = arith.constant dense_resource<pair> : tensor<2xf32>
      func.return %a, %b : tensor<2xf32>, tensor<2xf32>
    }
    {-# dialect_resources: { builtin: { pair: "0x040000000000004000004040" } } #-}""")
    assert [result.tolist() for result in symshape.compile(module)()] == [[-np.inf, 1], [2, 3]]
