import numpy as np
import pytest

from symshape.lowering.kernels.resize import resize
from tests.lowering.kernels.runtime_oracle import assert_close, normal, run_op

X = normal(2, 2, 7, 10)
ONNX_NAMES = {
    "coordinates": "coordinate_transformation_mode",
    "rounding": "nearest_mode",
    "cubic_coefficient": "cubic_coeff_a",
    "extrapolation": "extrapolation_value",
    "aspect": "keep_aspect_ratio_policy",
}


def assert_matches_onnxruntime(roi=None, scales=None, sizes=None, **keywords):
    operands = [
        None if values is None else np.array(values, dtype)
        for values, dtype in ((roi, np.float32), (scales, np.float32), (sizes, np.int64))
    ]
    attributes = {ONNX_NAMES.get(name, name): value for name, value in keywords.items()}
    assert_close(resize(X, *operands, **keywords), run_op("Resize", X, *operands, **attributes))


@pytest.mark.parametrize(
    "target", [{"scales": (1, 1, 2, 1.75)}, {"scales": (1, 1, 0.625, 0.375)}, {"sizes": (2, 2, 1, 16)}]
)
@pytest.mark.parametrize(
    "coordinates", ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]
)
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_interpolation(mode, coordinates, target):
    assert_matches_onnxruntime(mode=mode, coordinates=coordinates, **target)


@pytest.mark.parametrize("coordinates", ["half_pixel", "align_corners", "asymmetric"])
@pytest.mark.parametrize("rounding", ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
def test_nearest(rounding, coordinates):
    assert_matches_onnxruntime(scales=(1, 1, 2, 0.5), rounding=rounding, coordinates=coordinates)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize("antialias", [False, True])
def test_filters_that_exclude_the_outside(mode, antialias):
    excludes = antialias or mode == "cubic"  # onnxruntime refuses the fourth combination
    assert_matches_onnxruntime(
        sizes=(2, 2, 3, 4), mode=mode, antialias=antialias, exclude_outside=excludes, cubic_coefficient=-0.5
    )


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_crop_extrapolates(mode):
    roi = (0, 0, -0.2, 0.3, 1, 1, 0.7, 1.4)
    assert_matches_onnxruntime(roi, sizes=(2, 2, 5, 6), mode=mode, coordinates="tf_crop_and_resize", extrapolation=9.0)


@pytest.mark.parametrize("aspect", ["stretch", "not_larger", "not_smaller"])
def test_aspect_on_some_axes(aspect):
    assert_matches_onnxruntime(sizes=(5, 14), axes=(3, 2), aspect=aspect, mode="linear")


@pytest.mark.parametrize(("coordinates", "rounding"), [("asymmetric", "floor"), ("half_pixel", "round_prefer_floor")])
@pytest.mark.parametrize("old", [3, 6, 10, 13, 41])
def test_a_rounded_scale_gives_onnxruntimes_size_and_elements(old, coordinates, rounding):
    x = normal(old)
    for scales in np.arange(2, 45, dtype=np.float32)[:, None] / np.float32(old):
        expected = run_op("Resize", x, None, scales, coordinate_transformation_mode=coordinates, nearest_mode=rounding)
        assert_close(resize(x, scales=scales, coordinates=coordinates, rounding=rounding), expected)


def test_size_is_the_floor_of_the_product_in_the_scales_dtype():
    assert resize(normal(10), scales=np.float32([0.7]), sizes=np.int64([])).shape == (7,)
    assert resize(normal(10), scales=np.float32([0.7]).astype(np.float64)).shape == (6,)
    assert resize(normal(0, 3), scales=np.float32([2, 2])).shape == (0, 6)


def test_integers_round_and_saturate():
    step = np.array([0, 0, 255, 255], np.uint8)
    exact = resize(step.astype(np.float64), sizes=np.array([9]), mode="cubic")
    assert exact.max() > 255
    assert_close(resize(step, sizes=np.array([9]), mode="cubic"), exact.round().clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "either scales or sizes"),
        ({"scales": np.float32([0])}, "scales above 0"),
        ({"scales": np.float32([2]), "mode": "area"}, "no mode 'area'"),
    ],
)
def test_bad_requests_are_named(keywords, message):
    with pytest.raises(ValueError, match=message):
        resize(normal(4), **keywords)
