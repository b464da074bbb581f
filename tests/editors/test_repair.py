import random

import onnx
import pytest

import symshape
from tests.editors.graphs import LAYERS, Export, assert_same_results
from tests.importers.onnx import models

POSITIONS = (
    """g (float[1, 3, 2] x) => (y) <float[1, 3, 2] positions = {1, 2, 3, 4, 5, 6}> { [add] y = Add(x, positions) }"""
)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("shape", ["B, 5, 8", "B, S, 8"])
def test_a_frozen_graph_is_repaired_to_the_one_that_was_frozen(seed, shape):
    layers = random.Random(seed).choices(LAYERS, k=3)
    repaired = symshape.repair(Export({"B": 1, "S": 5}).model(layers), {"x": shape})
    lengths = [3, 5, 8] if "S" in shape else [5]
    assert_same_results(Export().model(layers), repaired.model, models.grid(B=[1, 2, 3], S=lengths))
    assert "S" in shape or all(change.is_confirmed for change in repaired.changes)


def test_what_no_run_can_confirm_is_only_consistent():
    repaired = symshape.repair(Export({"B": 1, "S": 5}).model([Export.flat_product]), {"x": "1, S, 8"})
    assert [change.is_confirmed for change in repaired.changes] == [False, False]
    assert "[5, 8] becomes [S, 8]" in repaired.changes[0].text


@pytest.mark.parametrize(
    "body",
    [
        "<int64[2] parts = {2, 2}> { a, b = Split<axis=2>(x, parts)  y = Add(a, b) }",
        "<int64[3] sizes = {1, 2, 8}> { y = Resize(x, , , sizes) }",
    ],
)
def test_sizes_follow_their_operand(body):
    frozen = models.parse(f"g (float[1, 2, 4] x) => (y) {body}")
    found = symshape.repair(frozen, {"x": "B, 2, W"}).analysis
    assert found.shape_at("y", {"B": 3, "W": 6}) == ((3, 2, 3) if "Split" in body else (3, 2, 12))


def test_a_symbol_that_the_file_declares_is_freed_too():
    model = models.parse("g (float[N, 6] x) => (y) <int64[3] to = {1, 2, 3}> { y = Reshape(x, to) }")
    assert symshape.repair(model).analysis.shape_at("y", {"N": 4}) == (4, 2, 3)


def test_a_position_table_is_named():
    with pytest.raises(symshape.RepairError, match=r"'positions' \(float32\[1, 3, 2\]\) of Add 'add'.* of S"):
        symshape.repair(models.parse(POSITIONS), {"x": "B, S, 2"})


def test_a_reading_that_mixes_samples_is_refused():
    body = "<int64[1] to = {6}, int64[2] back = {1, 6}> { a = Reshape(x, to)  b = Softmax(a)  y = Reshape(b, back) }"
    with pytest.raises(symshape.RepairError, match="its samples' results"):
        symshape.repair(models.parse(f"g (float[1, 6] x) => (y) {body}"), {"x": "B, 6"})


def test_the_model_that_was_given_stays_as_it_is():
    model = Export({"B": 1, "S": 5}).model(LAYERS)
    before = onnx.ModelProto.FromString(model.SerializeToString())
    symshape.repair(model, {"x": "B, 5, 8"})
    assert model == before


def test_a_pin_is_not_freed_by_making_its_op_unchecked():
    model = models.parse("g (float[1, 6] x) => (y) <int64[1] axes = {0}> { [drop] y = Squeeze(x, axes) }")
    with pytest.raises(symshape.RepairError, match="Squeeze 'drop'"):
        symshape.repair(model, {"x": "B, 6"})


def test_no_op_is_added_that_the_opset_lacks():
    text = "g (float[1, 2] x) => (y) <float[1, 1] token = {1}> { y = Concat<axis=1>(token, x) }"
    with pytest.raises(symshape.RepairError, match="opset 7 has no Expand"):
        symshape.repair(models.parse(text, opset=7), {"x": "B, 2"})


def test_an_input_may_be_given_a_formula():
    model = models.parse("g (float[4, 6] x) => (y) <int64[3] to = {4, 2, 3}> { y = Reshape(x, to) }")
    assert symshape.repair(model, {"x": "2*B, 6"}).analysis.shape_at("y", {"B": 3}) == (6, 2, 3)
