import tracemalloc

import ml_dtypes
import numpy as np
import pytest

from symshape.lowering.kernels import convolution
from symshape.lowering.kernels.convolution import conv, conv_transpose
from tests.lowering.kernels.runtime_oracle import assert_close, normal, run_op, window_attributes


@pytest.fixture(params=[1, 7, 40, 1000])
def any_tile_size(request, monkeypatch):
    monkeypatch.setattr(convolution, "CONV_TILE_VALUES", 0)
    monkeypatch.setattr(convolution, "CONV_TILE_LEAST_COLUMNS", request.param)


def assert_both_layouts_match(kernel, op, x, weight, bias, keywords):
    expected = run_op(op, x, weight, bias, **window_attributes(**keywords))
    assert_close(kernel(x, weight, bias, **keywords), expected)
    last = np.moveaxis(x, 1, -1).copy()
    assert_close(kernel(last, weight, bias, channels_last=True, **keywords), np.moveaxis(expected, 1, -1))


@pytest.mark.usefixtures("any_tile_size")
@pytest.mark.parametrize(
    ("shape", "weight", "keywords"),
    [
        ((2, 1, 17), (3, 1, 4), {}),
        ((3, 4, 11), (6, 2, 3), {"groups": 2, "stride": (2,), "dilation": (2,), "padding": (3, 1)}),
        ((2, 5, 6, 7), (4, 5, 1, 1), {}),
        ((2, 4, 12, 11), (6, 2, 1, 1), {"groups": 2}),
        ((1, 4, 3), (5, 4, 1), {}),
        ((2, 64, 7, 6), (64, 1, 3, 2), {"groups": 64, "padding": (1, 0, 2, 1), "dilation": (1, 2)}),
        ((67, 64, 30), (64, 1, 4), {"groups": 64, "stride": (2,), "padding": "same_lower"}),
        ((2, 3, 9, 8), (6, 1, 3, 3), {"groups": 3, "padding": (1, 0, 2, 1)}),
        ((1, 3, 9, 8), (2, 3, 4, 3), {"stride": (2, 3), "padding": "same_upper"}),
        ((1, 3, 9, 8), (2, 3, 4, 3), {"stride": (2, 2), "padding": "same_lower"}),
        ((2, 3, 9, 9), (5, 3, 4, 4), {"stride": (4, 4)}),
        ((2, 2, 4, 5, 6), (3, 2, 3, 2, 3), {"stride": (1, 2, 1), "dilation": (1, 1, 2), "padding": (1,) * 6}),
        ((1, 1, 1, 1, 1), (1, 1, 3, 3, 3), {"padding": (1,) * 6}),
    ],
)
def test_conv_matches_onnxruntime(shape, weight, keywords):
    assert_both_layouts_match(conv, "Conv", normal(*shape), normal(*weight), normal(weight[0]), keywords)


@pytest.mark.usefixtures("any_tile_size")
@pytest.mark.parametrize(
    ("shape", "weight", "keywords"),
    [
        ((2, 3, 7), (3, 2, 4), {}),
        ((2, 4, 5), (4, 3, 3), {"groups": 2, "stride": (3,), "dilation": (2,), "padding": (2, 1)}),
        ((1, 2, 4, 5), (2, 3, 3, 2), {"stride": (2, 3), "output_padding": (1, 2), "padding": (1, 0, 0, 1)}),
        ((1, 2, 4, 5), (2, 3, 3, 4), {"stride": (2, 2), "padding": "same_upper"}),
        ((1, 2, 4, 5), (2, 3, 3, 4), {"stride": (2, 2), "padding": "same_lower"}),
        ((1, 2, 4, 5), (2, 3, 3, 3), {"stride": (2, 2), "output_size": (8, 12)}),
        ((2, 3, 2, 3, 4), (3, 1, 2, 2, 2), {"groups": 3, "stride": (2, 2, 2)}),
    ],
)
def test_conv_transpose_matches_onnxruntime(shape, weight, keywords):
    bias = normal(weight[1] * keywords.get("groups", 1))
    assert_both_layouts_match(conv_transpose, "ConvTranspose", normal(*shape), normal(*weight), bias, keywords)


@pytest.mark.parametrize("kernel", [conv, conv_transpose])
@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float64])
def test_dtype_is_kept(kernel, dtype):
    x, weight = normal(2, 3, 8, dtype=dtype), normal(3, 3, 2, dtype=dtype)
    assert_close(kernel(x, weight), kernel(x.astype(np.float32), weight.astype(np.float32)).astype(dtype), 1e-5)


def test_empty_inputs_give_the_bias():
    bias = normal(2)
    filled = np.broadcast_to(bias[:, None], (1, 2, 2))
    assert conv(normal(0, 3, 5), normal(2, 3, 3)).shape == (0, 2, 3)
    assert conv(normal(0, 64, 5), normal(64, 1, 3), groups=64).shape == (0, 64, 3)
    assert conv(normal(1, 64, 2), normal(64, 1, 3), groups=64).shape == (1, 64, 0)
    assert_close(conv(normal(1, 0, 2), normal(2, 0, 1), bias), filled)
    assert conv_transpose(normal(0, 3, 5), normal(3, 2, 3)).shape == (0, 2, 7)
    assert conv(normal(1, 3, 0), normal(2, 3, 3), padding="same_upper").shape == (1, 2, 0)
    assert_close(conv(normal(1, 0, 4), normal(2, 0, 3), bias), filled)
    assert_close(conv(normal(1, 3, 0), normal(2, 3, 3), bias, padding=(2, 2)), filled)
    assert_close(conv_transpose(normal(1, 0, 1), normal(0, 2, 2), bias), filled)


def test_negative_output_sizes_are_refused():
    with pytest.raises(ValueError, match="a window of 5 is wider than spatial axis 0"):
        conv(normal(1, 1, 2), normal(1, 1, 5))
    with pytest.raises(ValueError, match="a size of -2"):
        conv_transpose(normal(1, 1, 2), normal(1, 1, 3), padding=(3, 3))


def test_conv_never_unfolds_the_whole_input():
    x, weight = normal(1, 8, 32, 48, 48), normal(8, 8, 3, 3, 3)
    tracemalloc.start()
    conv(x, weight, padding=(1,) * 6)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * x.nbytes


@pytest.mark.parametrize("slab", [(2, 3), (3, 8), (16, 20)])
@pytest.mark.parametrize("stride", [(1, 1, 1), (1, 1, 2)])
@pytest.mark.parametrize(("batch", "channels"), [(2, 3), (0, 3), (1, 1)])
def test_slabs_agree_with_tiles(monkeypatch, slab, stride, batch, channels):
    rng = np.random.default_rng(0)
    x, weight, bias = (rng.standard_normal(shape) for shape in ((batch, channels, 9, 8, 7), (4, channels, 3, 2, 3), 4))
    attributes = {"stride": stride, "padding": (1, 0, 2, 0, 1, 1), "dilation": (1, 2, 1)}
    expected = convolution.conv(x, weight, bias, **attributes)
    monkeypatch.setattr(convolution, "CONV_SLAB", slab)
    monkeypatch.delattr(convolution, "_conv_by_tiles")
    np.testing.assert_allclose(convolution.conv(x, weight, bias, **attributes), expected, atol=1e-12)
