import random

import numpy as np
import onnx
import pytest

import symshape
from tests.editors.graphs import LAYERS, Export, assert_same_results
from tests.importers.onnx import models

PADDED = """g (float[N] x) => (float[M] y) <int64[1] eight = {8}, int64[1] zero = {0}> {
    n = Shape(x)  over = Mod(n, eight)  is_whole = Equal(over, zero)
    y = If(is_whole) <then_branch = a () => (float[?] same) { same = Neg(x) },
        else_branch = b () => (float[?] padded) {
            missing = Sub(eight, over)  pads = Concat<axis=0>(zero, missing)  padded = Pad(x, pads) }>
}"""


def op_types(model):
    return [node.op_type for node in model.graph.node]


@pytest.mark.parametrize("seed", range(20))
def test_a_random_graph_gives_the_same_results(seed):
    original = Export().model(random.Random(seed).choices(LAYERS, k=3))
    simplified = symshape.simplify(original).model
    assert_same_results(original, simplified, models.grid(B=[0, 1, 3], S=[0, 1, 4]))
    analysis = symshape.infer(simplified)
    sizes = [sizes for node in simplified.graph.node if (sizes := analysis.contents(node.output[0]))]
    assert len(sizes) == len(set(sizes))
    assert len(simplified.graph.node) <= len(original.graph.node)


def test_bound_sizes_leave_no_shape_arithmetic():
    original = Export().model(LAYERS)
    simplified = symshape.simplify(original, bind={"B": 2, "S": 3}).model
    assert {"Shape", "Gather", "Mul"}.isdisjoint(op_types(simplified))
    assert symshape.infer(simplified).shape("x") == (2, 3, 8)
    assert_same_results(original, simplified, [{"B": 2, "S": 3}])


@pytest.mark.parametrize(("claim", "size", "last"), [("N % 8 == 0", 16, "Neg"), ("N % 8 == 3", 11, "Pad")])
def test_an_assumption_decides_a_branch_and_is_recorded(claim, size, last):
    original = models.parse(PADDED)
    simplified = symshape.simplify(original, [claim]).model
    assert [op for op in op_types(simplified) if op != "Identity"] == [last]
    assert [entry.value for entry in simplified.metadata_props] == [claim]
    assert_same_results(original, simplified, [{"N": size}])


def test_an_open_branch_stays():
    original = models.parse(PADDED)
    assert_same_results(original, symshape.simplify(original).model, models.grid(N=range(10)))


def test_random_ops_are_not_merged():
    model = models.parse("g (float[N] x) => (y) { a = RandomNormalLike(x)  b = RandomNormalLike(x)  y = Sub(a, b) }")
    assert op_types(symshape.simplify(model).model) == op_types(model)


def test_all_that_is_not_simplified_survives():
    graph = """g (float[N] x) => (float[N] y, float[N] z) {
        n = Shape(x)  same = Reshape(x, n)  [mine] y = my.Unknown<level=3>(same)  [call] z = my.twice(same) }"""
    function = '<domain: "my", opset_import: ["": 21]> twice (a) => (b) { b = Add(a, a) }'
    model = models.parse(graph, functions=function)
    onnx.helper.set_model_props(model, {"author": "someone"})
    simplified = symshape.simplify(model).model
    assert [(node.name, *node.input) for node in simplified.graph.node] == [("mine", "x"), ("call", "x")]
    for field in ("functions", "opset_import", "metadata_props", "ir_version"):
        assert getattr(simplified, field) == getattr(model, field)
    assert simplified.graph.node[0].attribute == model.graph.node[2].attribute


def test_external_weights_are_not_read_and_follow_the_model(tmp_path):
    path = tmp_path / "model.onnx"
    original = Export().model([Export.flat_product])
    onnx.save(Export().model([Export.flat_product]), path, save_as_external_data=True, location="w", size_threshold=200)
    (tmp_path / "w").rename(tmp_path / "away")
    simplified = symshape.simplify(path)
    (tmp_path / "away").rename(tmp_path / "w")
    output = tmp_path / "other" / "small.onnx"
    output.parent.mkdir()
    simplified.write(output)
    feeds = models.feeds_for(original, {"B": 2, "S": 3})
    np.testing.assert_array_equal(models.session(output).run(None, feeds), models.session(original).run(None, feeds))


def test_a_subgraph_that_shadows_a_name_still_reads_the_outer_value():
    original = models.parse("""g (float[N] x) => (float[N] z) <int64 trips = {2}, bool yes = {1}> {
        outer = Identity(x)  start = Neg(x)
        z = Loop(trips, yes, start) <body = b (int64 i, bool c, float[N] x) => (bool d, float[N] sum) {
            d = Identity(c)  sum = Add(x, outer) }>
    }""")
    assert_same_results(original, symshape.simplify(original).model, [{"N": 3}])


def test_an_assumption_may_be_about_a_symbol_in_an_inputs_formula():
    simplified = symshape.simplify(models.parse(PADDED), ["K % 2 == 0"], inputs={"x": "4*K"}).model
    assert [op for op in op_types(simplified) if op != "Identity"] == ["Neg"]
