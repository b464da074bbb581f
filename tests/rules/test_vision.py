import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, fixed, floats, inferred, integers, model_of


@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
@pytest.mark.parametrize("outside", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("align_corners", [0, 1])
def test_grid_sample(mode, outside, align_corners):
    attributes = {"mode": mode, "padding_mode": outside, "align_corners": align_corners}
    assert_agrees("GridSample", floats(2, 3, 4, 5), 2 * floats(2, 6, 3, 2), **attributes)
    if mode != "cubic":
        assert_agrees("GridSample", floats(1, 2, 3, 2, 4), floats(1, 2, 3, 2, 3), **attributes)


@pytest.mark.parametrize(("batch", "points"), [(0, 2), (1, 0), (1, 1)])
def test_grid_sample_of_small_operands_at_opset_16(batch, points):
    assert_agrees("GridSample", floats(batch, 1, 1, 1), floats(batch, points, 2, 2), mode="bilinear", opset=16)


@pytest.mark.parametrize("align_corners", [0, 1])
def test_affine_grid(align_corners):
    assert_agrees("AffineGrid", floats(2, 2, 3), fixed([2, 1, 4, 3]), align_corners=align_corners, opset=20)
    assert_agrees("AffineGrid", floats(1, 3, 4), fixed([1, 1, 2, 3, 4]), align_corners=align_corners, opset=20)


def regions(count):
    corners = 3 * floats(count, 2) + 3
    return np.hstack([corners, corners + 5 * np.abs(floats(count, 2, seed=1))])


@pytest.mark.parametrize("count", [0, 9])
@pytest.mark.parametrize(("mode", "samples", "opset"), [("avg", 0, 10), ("avg", 2, 16), ("max", 0, 16), ("max", 1, 10)])
def test_roi_align(count, mode, samples, opset):
    attributes = {"output_height": 2, "output_width": 3, "spatial_scale": 0.75, "sampling_ratio": samples, "mode": mode}
    assert_agrees("RoiAlign", floats(3, 2, 6, 7), regions(count), integers(count), opset=opset, **attributes)


def test_max_roi_pool():
    numbered = np.hstack([integers(9, 1).astype(np.float32), regions(9)])
    assert_agrees("MaxRoiPool", floats(3, 2, 6, 7), numbered, pooled_shape=[2, 3], spatial_scale=0.75, opset=21)


@pytest.mark.parametrize("batch", [0, 2])
def test_deform_conv(batch):
    assert_agrees("DeformConv", floats(batch, 2, 3, 3), floats(1, 2, 2, 2), floats(batch, 8, 2, 2))
    geometry = {"strides": [2, 1], "pads": [1, 0, 2, 1], "dilations": [1, 2], "group": 2, "offset_group": 3}
    operands = floats(batch, 6, 5, 5), floats(4, 3, 3, 2), floats(batch, 36, 3, 4), floats(4), floats(batch, 18, 3, 4)
    assert_agrees("DeformConv", *operands, **geometry)


def test_a_decoded_image_has_sizes_that_depend_on_data():
    report = symshape.infer(model_of("ImageDecoder", np.zeros(9, np.uint8), pixel_format="Grayscale")[0]).to_dict()
    assert report["values"]["out0"]["shape"] == ["image_height", "image_width", 1]
    assert report["symbols"]["image_height"]["kind"] == "data"


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("grid_sample", ("float32[N, C, H, W]", "float32[N, H, W, 3]"), {}, "2 coordinates"),
        ("affine_grid", ("float32[1, 2, 3]", fixed([1, 1, 2, 2, 2])), {}, "an affine matrix"),
        ("roi_align", ("float32[2, C, H, W]", "float32[1, 4]", fixed([2])), {}, "must lie on an axis of size 2"),
        ("max_roi_pool", ("float32[N, C, H, W]", "float32[R, 4]"), {"size": (1, 1)}, "5 numbers"),
        ("deform_conv", ("float32[1, 1, 3, 3]", "float32[1, 1, 2, 2]", "float32[1, 4, 2, 2]"), {}, "offsets' sizes"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)
