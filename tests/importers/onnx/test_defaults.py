"""Initializers that are also inputs."""

import numpy as np
import onnx
import pytest

import symshape
from symshape.cli import main
from tests.importers.onnx.models import parse, session

CACHE = "g (float[P, 2] past, float[N, 2] x) => (float[] y) <float[1, 2] past = {5, 6}> { y = Concat<axis=0>(past, x) }"
X = np.ones((3, 2), np.float32)
PAST = np.zeros((4, 2), np.float32)


def warned_of(model):
    return [warning.split("'")[1] for warning in symshape.infer(model).warnings if "default" in warning]


@pytest.mark.parametrize(("text", "inputs"), [(CACHE, None), (CACHE.replace("[P,", "[1,"), {"past": "P, 2"})])
def test_one_with_a_symbolic_dim_or_a_given_shape_is_an_optional_input(text, inputs):
    analysis = symshape.infer(parse(text), inputs=inputs)
    assert (analysis.inputs, str(analysis.type("y"))) == (["x", "past"], "float32[N + P, 2]")
    program = symshape.compile(analysis, check_shapes=True)
    runtime = session(parse(CACHE))
    np.testing.assert_array_equal(program(X), runtime.run(None, {"x": X}))
    np.testing.assert_array_equal(program(X, PAST), runtime.run(None, {"x": X, "past": PAST}))


def test_a_default_must_meet_the_constraints_too():
    with pytest.raises(ValueError, match="P"):
        symshape.compile(parse(CACHE), assume=["P >= 2"])(X)


def test_a_caller_cannot_write_to_a_large_default():
    model = parse("g (float[P] p) => (float[] y) { y = Identity(p) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(100, np.float32), "p"))
    program = symshape.compile(model)
    program()[0][:] = 1
    assert program()[0].tolist() == [0] * 100


@pytest.mark.parametrize(("arrays", "rows"), [({"x": X}, 4), ({"arr_0": X}, 4), ({"x": X, "past": PAST}, 7)])
def test_the_default_survives_as_text_and_may_be_left_out_of_an_archive(tmp_path, monkeypatch, arrays, rows):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse(CACHE), "a.onnx")
    np.savez("in.npz", **arrays)
    assert main(["infer", "a.onnx", "-o", "a.mlir"]) == 0
    assert main(["run", "a.mlir", "in.npz", "-o", "out.npz"]) == 0
    assert np.load("out.npz")["y"].shape == (rows, 2)


def test_before_version_4_an_initializer_is_always_a_constant():
    model = parse(CACHE)
    model.ir_version = 3
    assert symshape.infer(model).inputs == ["x"]


@pytest.mark.parametrize(
    ("nodes", "warned"),
    [
        ("y, i = TopK(x, k)", ["k"]),
        ("n = Shape(x) m = Mul(n, k) y = Tile(x, m)", ["k"]),
        ("y = my.Repeat(x, k)", ["k"]),
        ('y = Resize<mode="nearest">(x, , b)', ["b"]),
        ("y = Gather(x, k)", []),
        ("n = Shape(k) y = Tile(x, n)", []),
        ("h = Add(x, b) n = Shape(h) y = Reshape(h, n)", []),
        ("h = Add(x, b) m = ArgMax(h) y = Tile(x, m)", []),
    ],
)
def test_a_constant_default_gets_a_warning_where_it_decides_a_shape(nodes, warned):
    text = f"g (float[N] x, int64[1] k = {{5}}, float[1] b = {{2}}) => (float[] y) {{ {nodes} }}"
    function = '<domain: "my", opset_import: ["": 21]> Repeat (x, n) => (y) { y = Tile(x, n) }'
    assert warned_of(parse(text, functions=function)) == warned


def test_a_warning_leaves_no_trace_in_the_lowered_program():
    program = symshape.compile(parse("g (float[N] x, int64[1] k = {2}) => (float[] y) { y = Tile(x, k) }"))
    assert "warn(" not in program.source and program(np.ones(3, np.float32))[0].shape == (6,)
