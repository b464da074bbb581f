"""What becomes of the bodies of StableHLO's reductions and sorts."""

import numpy as np
import pytest

import symshape

SCALAR = "tensor<f32>"


def reduction(body, dimensions="1", arguments="%a: tensor<f32>, %b: tensor<f32>"):
    return f"""
func.func @main(%x: tensor<?x?xf32>, %init: {SCALAR}) -> tensor<?xf32> {{
  %y = "stablehlo.reduce"(%x, %init) ({{
  ^bb0({arguments}):
    {body}
    stablehlo.return %c : {SCALAR}
  }}) {{dimensions = array<i64: {dimensions}>}} : (tensor<?x?xf32>, {SCALAR}) -> tensor<?xf32>
  return %y : tensor<?xf32>
}}"""


def analysed(text, folder):
    path = folder / "program.mlir"
    path.write_text(text)
    return symshape.infer(path)


@pytest.mark.parametrize("shape", [(2, 3), (2, 0), (0, 1)])
@pytest.mark.parametrize(("name", "sign", "loops"), [("add", 1, 0), ("subtract", -1, 1)])
def test_only_an_unusual_body_takes_a_loop(name, sign, loops, shape, tmp_path):
    analysis = analysed(reduction(f"%c = stablehlo.{name} %a, %b : {SCALAR}"), tmp_path)
    assert [op.name for op in analysis.program.walk()].count("sym.loop") == loops
    (result,) = symshape.compile(analysis, check_shapes=True)(np.ones(shape, np.float32), np.array(5, np.float32))
    assert result.tolist() == [5 + sign * shape[1]] * shape[0]


def test_a_body_that_is_not_elementwise_gives_only_shapes(tmp_path):
    body = f"%c = stablehlo.dot_general %a, %b, contracting_dims = [] x [] : ({SCALAR}, {SCALAR}) -> {SCALAR}"
    analysis = analysed(reduction(body), tmp_path)
    assert analysis.type(analysis.outputs[0]).dims == analysis.type(analysis.inputs[0]).dims[:1]
    with pytest.raises(symshape.SymshapeError, match=r"no kernel for: stablehlo\.map"):
        symshape.compile(analysis)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"dimensions": "2"}, "must be distinct axes"),
        ({"dimensions": "1, 1"}, "must be distinct axes"),
        ({"arguments": f"%a: {SCALAR}"}, "must take 2 arguments"),
    ],
)
def test_a_malformed_reduction_is_refused(change, problem, tmp_path):
    with pytest.raises(symshape.InputError, match=problem):
        analysed(reduction(f"%c = stablehlo.negate %a : {SCALAR}", **change), tmp_path)
