import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper

import symshape
from symshape.importers.onnx.export import write_annotated
from tests.importers.onnx.models import feeds_for, parse, session

BRANCHES = """g (float[N, 4] x, bool c) => (float[?, ?] y) {
    y = If(c) <then_branch = t () => (float[] b) { a = Transpose(h) b = Transpose(a) },
               else_branch = e () => (float[] b) { a = Relu(h) b = Neg(a) }>
    h = MatMul(x, w) }"""


def written_shapes(graph):
    values = (*graph.input, *graph.value_info, *graph.output)
    return {v.name: [d.dim_param or d.dim_value for d in v.type.tensor_type.shape.dim] for v in values}


def annotate(source, output, **options):
    write_annotated(symshape.infer(source, **options), source, output)
    onnx.checker.check_model(output, full_check=True)
    return onnx.load(output).graph


@pytest.mark.parametrize("folder", [".", "elsewhere"])
def test_the_result_has_the_shapes_and_gives_the_same_outputs(tmp_path, folder):
    model = parse(BRANCHES)
    model.graph.initializer.append(numpy_helper.from_array(np.arange(400, dtype=np.float32).reshape(4, 100), "w"))
    feeds = feeds_for(model, {"N": 3})
    expected = session(model).run(None, feeds)
    model.graph.value_info.append(onnx.helper.make_tensor_value_info("h", onnx.TensorProto.FLOAT, [9, 9]))
    onnx.save(model, source := tmp_path / "model.onnx", save_as_external_data=True, location="weights.bin")
    (tmp_path / folder).mkdir(exist_ok=True)
    graph = annotate(source, output := tmp_path / folder / "out.onnx")
    assert written_shapes(graph) == {"x": ["N", 4], "c": [], "h": ["N", 100], "y": ["N", 100]}
    inner = {attribute.name: written_shapes(attribute.g)["a"] for attribute in graph.node[1].attribute}
    assert inner == {"then_branch": [100, "N"], "else_branch": ["N", 100]}
    np.testing.assert_array_equal(session(output).run(None, feeds), expected)
    assert symshape.infer(output).warnings == []


def test_an_overridden_input_makes_a_static_model_dynamic(tmp_path):
    model = parse("""g (float[2, 3] x) => (float[2, 6] y) <float[2, 3] r> { r = Scan(x) <num_scan_inputs=1,
        body = b (float[3] row) => (float[3] out) { out = Relu(row) }> y = Concat<axis=1>(r, x) }""")
    onnx.save(model, path := tmp_path / "model.onnx")
    graph = annotate(path, path, inputs={"x": "B, W"})
    assert written_shapes(graph) == {"x": ["B", "W"], "r": ["B", "W"], "y": ["B", "2*W"]}
    assert session(path).run(None, {"x": np.ones((5, 7), np.float32)})[0].shape == (5, 14)


def test_dims_keep_their_original_names_and_unknown_ones_get_none(tmp_path):
    model = parse("g (float[N, ?] x) => (float[?] y) { t = Transpose(x) y = my.Secret(t) }")
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch size"
    onnx.save(model, path := tmp_path / "model.onnx")
    graph = annotate(path, tmp_path / "out.onnx")
    assert written_shapes(graph) == {"x": ["batch size", "x_1"], "t": ["x_1", "batch size"], "y": [0]}


def annotate_text(tmp_path, graph, functions="", opset=21, **options):
    """Return the annotated graph and a session on it. The original must load and pass the checker too."""
    onnx.save(parse(graph, opset, functions), source := tmp_path / "model.onnx")
    onnx.checker.check_model(source, full_check=True)
    session(source)
    annotated = annotate(source, tmp_path / "out.onnx", **options)
    onnxruntime.InferenceSession(tmp_path / "out.onnx")  # optimising infers again
    return annotated, session(tmp_path / "out.onnx")


SQUEEZE_IF_ONE = """axis = Constant<value_ints=[1]>() d = Shape<start=1>(r) c = Equal(d, axis)
    z = If(c) <then_branch = t () => (float[] p) { a = Constant<value_ints=[1]>() p = Squeeze(r, a) },
               else_branch = e () => (float[] p) { p = Identity(r) }>"""
SQUEEZE_IN_LOOP = """none = Constant<value_int=0>() go = Constant<value=bool{1}>()
    z = Loop(none, go, r) <body = b (int64 i, bool c, float[] v) => (bool d, float[] w) {
        d = Identity(c) a = Constant<value_ints=[1]>() p = Squeeze(r, a) w = Unsqueeze(p, a) }>"""
SQUEEZE_ON_DATA = """top = ReduceMin<keepdims=0>(r) c = IsNaN(top)
    z = If(c) <then_branch = t () => (float[] p) {
            a = Constant<value_ints=[1]>() u = Squeeze(r, a) p = Unsqueeze(u, a) },
               else_branch = e () => (float[] p) { p = Identity(r) }>"""


@pytest.mark.parametrize("dead", [SQUEEZE_IF_ONE, SQUEEZE_IN_LOOP, SQUEEZE_ON_DATA, "z = my.Drop(r)"], ids=range(4))
def test_a_runtime_is_not_told_what_would_make_a_dead_region_fail(tmp_path, dead):
    text = f"""g (float[N, 3] x) => (float[?, ?] y) <int64[1] rest = {{-1}}> {{
        n = Shape<end=1>(x) s = Concat<axis=0>(n, rest) q = Reshape(x, s) r = Relu(q) {dead} y = Neg(z) }}"""
    function = f'<domain: "my", opset_import: ["": 21]> Drop (r) => (z) {{ {SQUEEZE_IF_ONE} }}'
    graph, runtime = annotate_text(tmp_path, text, function)
    assert runtime.run(None, {"x": np.ones((4, 3), np.float32)})[0].shape == (4, 3)
    assert written_shapes(graph)["y"] == ["N", 3]
    assert {value.name: value.doc_string for value in graph.value_info}["q"] == "symshape: float32[N, 3]"


@pytest.mark.parametrize("options", [{"bind": {"N": 4, "M": 3}}, {"inputs": {"r": "4, 3"}}, {"assume": ["M >= 2"]}])
def test_an_input_is_not_fixed_if_that_rules_a_branch_out(tmp_path, options):
    text = f"g (float[N, M] r) => (float[?] y) <int64[1] s = {{-1}}> {{ {SQUEEZE_IF_ONE} y = Reshape(z, s) }}"
    _, runtime = annotate_text(tmp_path, text, **options)
    for columns in (1, 3):
        assert runtime.run(None, {"r": np.ones((2, columns), np.float32)})[0].shape == (2 * columns,)


def test_what_the_inputs_cannot_state_is_not_assumed(tmp_path):
    text = "g (float[N, M] x) => (float[?, ?] y) <int64[1] a = {0}, int64[1] b = {4}> { y = Slice(x, a, b) }"
    graph, _ = annotate_text(tmp_path, text, assume=["N >= 4"], bind={"M": 2})
    assert written_shapes(graph) == {"x": ["N", 2], "y": ["min(N, 4)", 2]}


def test_an_input_keeps_a_shape_that_its_default_fits(tmp_path):
    text = "g (float[N] x, float[P] p) => (float[?] y) <float[1] p = {7}> { y = Concat<axis=0>(p, x) }"
    graph, runtime = annotate_text(tmp_path, text, bind={"N": 2, "P": 3})
    assert written_shapes(graph) == {"x": [2], "p": ["P"], "y": ["P + 2"]}
    assert runtime.run(None, {"x": np.ones(2, np.float32)})[0].tolist() == [7, 1, 1]


def test_shapes_that_onnx_infers_otherwise_are_withheld(tmp_path):
    """Before opset 22, ONNX's inference counts a last window that starts in the padding."""
    text = """g (float[1, 1, N] x) => (float[?, ?, ?] y) {
        y = MaxPool<kernel_shape=[2], strides=[2], pads=[1, 1], ceil_mode=1>(x) }"""
    _, runtime = annotate_text(tmp_path, text, bind={"N": 5})
    assert runtime.run(None, {"x": np.ones((1, 1, 5), np.float32)})[0].shape == (1, 1, 3)


def test_a_model_in_text_is_written_as_a_binary_one(tmp_path):
    onnx.save(parse("g (float[N] x) => (float[?] y) { y = Concat<axis=0>(x, x) }"), tmp_path / "model.textproto")
    assert written_shapes(annotate(tmp_path / "model.textproto", tmp_path / "out.onnx"))["y"] == ["2*N"]
