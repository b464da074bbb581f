"""What StableHLO's ops demand of sizes, where no assertion of JAX says it first."""

from itertools import product

import pytest

import symshape
from symshape.dims import Symbol, evaluate
from symshape.errors import InputError

VECTOR = "tensor<?xf32>"
SIZES = "tensor<1xi32>"


@pytest.fixture
def infer(tmp_path):
    def run(op, result=VECTOR):
        """`%x` and `%y` are vectors, and `%rest` holds the size of `%y` less 3."""
        path = tmp_path / "program.mlir"
        path.write_text(f"""func.func @main(%x: {VECTOR}, %y: {VECTOR}, %i: tensor<i32>, %s: tensor<f32>) -> {result} {{
          %one = stablehlo.constant dense<1> : {SIZES}
          %three = stablehlo.constant dense<3> : {SIZES}
          %size = stablehlo.get_dimension_size %y, dim = 0 : ({VECTOR}) -> tensor<i32>
          %shape = stablehlo.reshape %size : (tensor<i32>) -> {SIZES}
          %rest = stablehlo.subtract %shape, %three : {SIZES}
          %z = {op} -> {result}
          return %z : {result}
        }}""")
        return symshape.infer(path)

    return run


@pytest.mark.parametrize(
    ("op", "result", "runs"),
    [
        (f"stablehlo.add %x, %y : ({VECTOR}, {VECTOR})", VECTOR, lambda x, y: x == y),
        (f"stablehlo.slice %x [1:5:3] : ({VECTOR})", "tensor<2xf32>", lambda x, _y: x >= 5),
        (
            f"stablehlo.dynamic_slice %x, %i, sizes = [2] : ({VECTOR}, tensor<i32>)",
            "tensor<2xf32>",
            lambda x, _y: x >= 2,
        ),
        (f"stablehlo.dynamic_update_slice %x, %y, %i : ({VECTOR}, {VECTOR}, tensor<i32>)", VECTOR, lambda x, y: x >= y),
        (f"stablehlo.dynamic_reshape %x, %rest : ({VECTOR}, {SIZES})", VECTOR, lambda x, y: x == y - 3),
        (f"stablehlo.dynamic_iota %rest, dim = 0 : ({SIZES})", VECTOR, lambda _x, y: y >= 3),
        (
            f"stablehlo.dynamic_broadcast_in_dim %x, %rest, dims = [0] : ({VECTOR}, {SIZES})",
            VECTOR,
            lambda x, y: y >= 3 and x in (1, y - 3),
        ),
        (
            f"stablehlo.real_dynamic_slice %x, %one, %rest, %one : ({VECTOR}, {SIZES}, {SIZES}, {SIZES})",
            VECTOR,
            lambda x, y: 1 <= y - 3 <= x,
        ),
        (
            f"stablehlo.pad %x, %s, low = [-4], high = [0], interior = [1] : ({VECTOR}, tensor<f32>)",
            VECTOR,
            lambda x, _y: x >= 3,
        ),
    ],
)
def test_the_constraints_are_exact(infer, op, result, runs):
    analysis = infer(op, result)
    conditions = [fact.condition for fact in analysis.reduced_facts if fact.kind == "required"]
    assert not analysis.unchecked
    for x, y in product(range(8), repeat=2):
        sizes = {Symbol("x_0"): x, Symbol("y_0"): y}
        assert all(evaluate(condition, sizes) for condition in conditions) == runs(x, y), sizes


def test_a_custom_call_with_shape_operands_has_those_shapes_and_unknown_demands(infer):
    attributes = "{indices_of_shape_operands = dense<1> : tensor<1xi64>}"
    analysis = infer(f"stablehlo.custom_call @theirs(%x, %rest) {attributes} : ({VECTOR}, {SIZES})")
    assert str(analysis.type("z")) == "float32[y_0 - 3]"
    assert "@theirs" in analysis.unchecked[0].reason


def test_another_custom_call_is_given_up_by_name(infer):
    assert "@theirs" in infer(f"stablehlo.custom_call @theirs(%x) : ({VECTOR})").warnings[0]


@pytest.mark.parametrize(
    ("op", "problem"),
    [
        (f"stablehlo.slice %x [3:1] : ({VECTOR})", "must run forward"),
        (f"stablehlo.slice %x [0:1, 0:1] : ({VECTOR})", "for each axis"),
        (f"stablehlo.dynamic_broadcast_in_dim %x, %rest, dims = [1] : ({VECTOR}, {SIZES})", "cannot place"),
        (f"stablehlo.dynamic_iota %rest, dim = 1 : ({SIZES})", "out of range"),
        (f"stablehlo.compare ABOUT, %x, %y : ({VECTOR}, {VECTOR})", "ABOUT"),
        (f"stablehlo.reduce_precision %x, format = half : ({VECTOR})", "such as e8m7"),
    ],
)
def test_a_malformed_op_is_named_with_its_place(infer, op, problem):
    with pytest.raises(InputError, match=rf"(?s)program\.mlir:7:.*{problem}"):
        infer(op)


def test_a_quantised_program_has_shapes_and_demands_but_no_kernel(tmp_path):
    path = tmp_path / "quantised.mlir"
    path.write_text("""!q = !quant.uniform<i8:f32, 0.5:3>
    func.func @main(%x: tensor<?x?xf32>) -> tensor<?x3xf32> {
      %a = stablehlo.uniform_quantize %x : (tensor<?x?xf32>) -> tensor<?x?x!q>
      %w = stablehlo.constant() <{value = dense<1> : tensor<4x3xi8>}> : () -> tensor<4x3x!q>
      %b = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0]
        : (tensor<?x?x!q>, tensor<4x3x!q>) -> tensor<?x3x!q>
      %c = stablehlo.logistic %b : tensor<?x3x!q>
      %y = stablehlo.uniform_dequantize %c : (tensor<?x3x!q>) -> tensor<?x3xf32>
      return %y : tensor<?x3xf32>
    }""")
    analysis = symshape.infer(path)
    assert (str(analysis.type("y")), analysis.dtype("b")) == ("float32[x_0, 3]", None)
    assert [str(fact.condition) for fact in analysis.reduced_facts] == ["x_1 == 4"]
    assert analysis.warnings == analysis.unchecked == []
    with pytest.raises(symshape.UnsupportedError, match="quantised"):
        symshape.compile(analysis)
