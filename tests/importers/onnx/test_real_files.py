"""Models as people have them."""

import tracemalloc

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import symshape
from symshape.importers.onnx.node import TRANSLATORS
from tests.importers.onnx.models import assert_agrees_with_runtime, constraints, parse, shapes

LAYER = "g (float[N, 4] x) => (float[] y) { y = MatMul(x, w) }"


def with_dims(*dims):
    model = parse("g (float x) => (float[] y) { y = Relu(x) }")
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, dims))
    return symshape.infer(model).to_dict()


def layer_with_external_weights(folder, location, columns=100):
    model = parse(LAYER)
    weights = model.graph.initializer.add(name="w", data_type=TensorProto.FLOAT, dims=[4, columns])
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value=location)
    weights.external_data.add(key="offset", value="8")
    (path := folder / "layer.onnx").write_bytes(model.SerializeToString())
    return path


def test_nodes_may_come_in_any_order_even_for_subgraphs():
    model = parse("""g (float[N, M] x, bool c) => (float[] y) {
        y = If(c) <then_branch = t () => (float[] a) { a = Relu(b) b = Neg(late) },
                   else_branch = e () => (float[] a) { a = Abs(late) }>
        late = Transpose(early) early = Concat<axis=0>(x, x) }""")
    assert shapes(model)["y"] == ["M", "2*N"]


def test_a_long_reversed_chain_needs_no_recursion():
    nodes = " ".join(f"v{i + 1} = Relu(v{i})" for i in reversed(range(3000)))
    assert shapes(parse(f"g (float[N] v0) => (float[] v3000) {{ {nodes} }}"))["v3000"] == ["N"]


def test_an_initializer_that_is_listed_as_an_input_is_a_constant():
    model = parse("g (float[N, 6] x, int64[2] s) => (float[] y) <int64[2] s = {-1, 2}> { y = Reshape(x, s) }")
    report = symshape.infer(model).to_dict()
    assert (report["inputs"], report["values"]["y"]["shape"]) == (["x"], ["3*N", 2])


def test_dims_without_names_are_all_different():
    assert with_dims(None, -1, "?", "?", 0)["values"]["y"]["shape"] == ["x_0", "x_1", "x_2", "x_3", 0]


def test_odd_names_become_identifiers_and_keep_their_originals():
    report = with_dims("batch size", "batch_size", "lambda", "seq", "len", "seq-len", "a + b", "_")
    originals = [report["symbols"][dim].get("name", dim) for dim in report["values"]["y"]["shape"]]
    assert originals == ["batch size", "batch_size", "lambda", "seq", "len", "seq-len", "a + b", "_"]


def test_a_name_is_a_formula_if_the_model_has_its_symbols():
    report = with_dims("past + seq", "past", "seq", "2*seq")
    assert report["values"]["y"]["shape"] == ["past + seq", "past", "seq", "2*seq"]
    assert set(report["symbols"]) == {"past", "seq"}


def test_an_input_of_unknown_rank_can_be_given_a_shape():
    model = parse("g (float[] x) => (float[1, 2] y) { y = Flatten(x) r = Relu(x) }")
    assert shapes(model)["r"] is None
    assert shapes(model, inputs={"x": "B, 3, H"})["y"] == ["B", "3*H"]


def test_sequences_and_optionals_can_be_inputs():
    model = parse("""g (seq(float[N, 3]) xs, optional(float[M]) maybe) => (float[] x, float[] y) {
        zero = Constant<value_int=0>() x = SequenceAt(xs, zero) y = OptionalGetElement(maybe) }""")
    assert (shapes(model)["x"][1], shapes(model)["y"]) == (3, ["M"])


def test_a_stale_shape_is_reported_and_not_believed():
    report = symshape.infer(parse("g (float[N, 3] x) => (float[1, 3] y) { y = Relu(x) }")).to_dict()
    assert report["values"]["y"]["shape"] == ["N", 3]
    assert report["warnings"] == ["stale shape: 'y' is written as float32[1, 3], but is float32[N, 3]"]


@pytest.mark.parametrize(("written", "kept"), [("boxes", True), ("unk__3", False), ("NonZeroy_dim_1", False)])
def test_the_authors_name_for_a_data_dependent_size_is_kept(written, kept):
    model = parse(f"g (float[N] x) => (int64[1, {written}] y) {{ y = NonZero(x) }}")
    assert (shapes(model)["y"] == [1, written]) == kept


def test_an_unknown_op_is_named_once_and_the_rest_is_inferred():
    model = parse("""g (float[N, 3] x) => (float[] z) <float[7, 7] a> {
        a = my.Secret(x) b = my.Secret(a) z = Transpose(x) }""")
    report = symshape.infer(model).to_dict()
    assert [report["symbols"][dim]["kind"] for dim in report["values"]["a"]["shape"]] == ["unknown"] * 2
    assert (report["values"]["b"]["shape"], report["values"]["z"]["shape"]) == (None, [3, "N"])
    assert sum("my.Secret" in warning for warning in report["warnings"]) == 1


def test_formulas_and_constraints_do_not_pile_up_behind_unknown_ops():
    layers = "".join(
        f"""u{i} = my.Secret(v{i}) sum{i} = Add(u{i}, v{i}) flat{i} = Reshape(sum{i}, thirds)
            s{i} = Shape(u{i}) v{i + 1} = Reshape(flat{i}, s{i}) """
        for i in range(30)
    )
    hints = ", ".join(f"float[?, ?] u{i}" for i in range(30))
    model = parse(f"g (float[N, M] v0) => (float[] v30) <int64[2] thirds = {{-1, 3}}, {hints}> {{ {layers} }}")
    assert max(len(str(dim)) for shape in shapes(model).values() for dim in shape) < 120
    assert not any("unknown" in constraint for constraint in constraints(model))


def test_users_can_teach_the_importer_an_op(own_registries):
    @symshape.onnx_op("Repeat", domain="my")
    def repeat(node):
        return node.one("concat", *[node.input(0)] * node.integer("times"), axis=node.integer("axis", 0))

    assert shapes(parse("g (float[N] x) => (float[] y) { y = my.Repeat<times=3>(x) }"))["y"] == ["3*N"]


def test_an_op_without_a_translator_falls_back_to_its_schemas_body(monkeypatch):
    monkeypatch.delitem(TRANSLATORS._by_op, ("", "LeakyRelu"))
    model = parse("g (float[N] x) => (float[] y) { y = LeakyRelu(x) }")
    assert shapes(model) == {"x": ["N"], "y": ["N"]}
    np.testing.assert_allclose(symshape.compile(model)(np.float32([-1, 2]))[0], [-0.01, 2])


def test_old_opsets_pass_lists_as_attributes():
    graph = """g (float[N, 6] x) => (float[] y) {
        u = Unsqueeze<axes=[0]>(x) s = Squeeze<axes=[0]>(u) p = Pad<pads=[1, 0, 2, 0], value=1.0>(s)
        c = Clip<min=0.0>(p) a, b = Split<axis=1, split=[2, 4]>(c) y = Slice<starts=[1], ends=[5], axes=[0]>(b) }"""
    assert_agrees_with_runtime(parse(graph, opset=7), {"N": 1}, {"N": 9})


def test_a_sparse_initializer_stands_for_a_dense_one():
    model = parse(LAYER)
    values, indices = numpy_helper.from_array(np.float32([5, 7]), "w"), numpy_helper.from_array(np.int64([1, 6]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4, 2]))
    assert symshape.compile(model)(np.ones((1, 4), np.float32))[0].tolist() == [[7, 5]]


def test_missing_weights_matter_only_when_they_are_loaded(tmp_path):
    path = layer_with_external_weights(tmp_path, "gone.bin", columns=10**10)
    assert shapes(path)["y"] == ["N", 10**10]
    with pytest.raises(symshape.SymshapeError, match=r"gone\.bin"):
        symshape.compile(path)


def test_external_weights_are_read_from_their_offset(tmp_path):
    (tmp_path / "w.bin").write_bytes(bytes(8) + np.ones(400, np.float32).tobytes() + bytes(8))
    program = symshape.compile(layer_with_external_weights(tmp_path, "w.bin"))
    assert program(np.ones((1, 4), np.float32))[0].tolist() == [[4] * 100]


@pytest.mark.parametrize("location", ["../w.bin", "a/../../w.bin", "..\\w.bin", "{absolute}", "link.bin"])
def test_external_weights_cannot_lie_outside_the_models_folder(tmp_path, location):
    (outside := tmp_path / "w.bin").write_bytes(bytes(2000))
    (folder := tmp_path / "model").mkdir()
    (folder / "link.bin").symlink_to(outside)
    with pytest.raises(symshape.SymshapeError, match="outside the model's folder"):
        symshape.compile(layer_with_external_weights(folder, location.format(absolute=outside)))


def test_large_embedded_weights_stay_in_their_file(tmp_path):
    model, weights = parse(LAYER), np.arange(2**22 + 4, dtype=np.float32).reshape(4, -1)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    model.graph.initializer[0].data_location = TensorProto.DEFAULT
    onnx.save(model, path := tmp_path / "large.onnx")
    shapes(model)  # loads the modules
    tracemalloc.start()
    found, (_, peak) = shapes(path), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found["y"] == ["N", weights.shape[1]]
    assert peak < weights.nbytes // 4
    np.testing.assert_array_equal(symshape.compile(path)(np.float32([[0, 0, 1, 0]]))[0], weights[2:3])
    path.write_bytes(path.read_bytes()[: 2**24 + 8])
    with pytest.raises(symshape.InputError, match="truncated"):
        symshape.infer(path)
