import numpy as np
import onnx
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
