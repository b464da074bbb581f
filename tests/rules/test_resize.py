import numpy as np
import pytest

import symshape
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, floats, layer, program, summary

IMAGE = "float32[1, 2, H, W]"


@pytest.mark.parametrize(
    "model",
    [
        layer("Resize", IMAGE, None, floats(1, 1, 2, 0.75), mode="linear"),
        layer("Resize", IMAGE, floats(), floats(), np.array([1, 2, 4, 3]), opset=11),
        layer("Resize", IMAGE, None, floats(1.5, 3), axes=[3, 2]),
        layer("Resize", IMAGE, floats(1, 1, 0.625, 1.75), opset=10),
        layer("Resize", IMAGE, floats(1, 1, 0.625, 1.75), opset=10, mode="linear"),
        layer("Upsample", IMAGE, floats(1, 1, 2, 1.5), opset=9, mode="linear"),
        layer("Upsample", IMAGE, opset=7, scales=[1.0, 1.0, 2.0, 2.5]),
    ],
    ids=lambda model: f"{model.graph.name}-{model.opset_import[0].version}",
)
def test_resize_at_every_opset(model):
    assert_agrees_with_runtime(model, sizes=(0, 1, 2, 5, 8))


@pytest.mark.parametrize("policy", ["not_larger", "not_smaller"])
def test_keeping_the_aspect_ratio_has_exact_formulas(policy):
    attributes = {"axes": [2, 3], "keep_aspect_ratio_policy": policy, "mode": "linear"}
    assert_agrees_with_runtime(layer("Resize", IMAGE, None, None, np.array([8, 6]), **attributes), sizes=(2, 3, 4, 7))


def test_a_plain_scale_assumes_nothing():
    assert summary(program("resize", "float32[H, W]", None, floats(2, 0.25))) == (["float32[2*H, W // 4]"], [])


def test_a_rounded_scale_acts_as_its_fraction_while_the_size_fits_float32():
    analysis = symshape.infer(program("resize", "float32[n, 600*n]", None, floats(1, 1 / 300)))
    assert str(analysis.type(analysis.outputs[0])) == "float32[n, 2*n]"
    assert [(found.kind, found.reason) for found in analysis.constraints] == [("assumed", "exact-cast")]


def test_a_size_is_the_floor_of_the_product_in_float32():
    assert summary(program("resize", "float32[10]", None, floats(0.7))) == (["float32[7]"], [])


@pytest.mark.parametrize("operands", [("float32[1]",), (None, "int64[1]")], ids=["scales", "sizes"])
def test_sizes_from_run_time_operands_depend_on_data(operands):
    report = symshape.infer(program("resize", "float32[N, L]", None, *operands, axes=(1,))).to_dict()
    batch, length = report["values"][report["outputs"][0]]["shape"]
    assert (batch, report["symbols"][length]["kind"]) == ("N", "data")


@pytest.mark.parametrize(
    ("message", "operands", "attributes"),
    [
        ("either scales or sizes", (), {}),
        ("cannot both be given", (None, floats(1, 1), np.array([2, 2])), {}),
        ("needs 2 scales, not 3", (None, floats(1, 1, 1)), {}),
        ("scale must be above 0", (None, floats(1, 0)), {}),
        ("size cannot be negative", (None, None, np.array([2, -1])), {}),
        ("needs 4 bounds in roi, not 2", (floats(0, 1), floats(1, 1)), {"coordinates": "tf_crop_and_resize"}),
        ("mode must be", (None, floats(1, 1)), {"mode": "area"}),
    ],
)
def test_resize_names_what_is_wrong(message, operands, attributes):
    assert_rejected(message, "resize", "float32[H, W]", *operands, **attributes)
