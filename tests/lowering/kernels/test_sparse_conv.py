import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from symshape.lowering.kernels.sparse import Coo, to_coo
from symshape.lowering.kernels.sparse_conv import sparse_conv, sparse_rulebook
from tests.lowering.kernels.targets import on_every_target, run

PLAIN = {"stride": (1, 1, 1), "padding": (0,) * 6, "dilation": (1, 1, 1), "subm": False}


def convolve(target, x, weight, bias=None, **attributes):
    rulebook = run(target, sparse_rulebook, x, kernel=weight.shape[:3], **PLAIN | attributes)
    return run(target, sparse_conv, x, rulebook, weight, bias)


def cloud(rng, shape, nnz, index_dtype=np.int64):
    """Unsorted, and likely to have duplicates."""
    indices = np.array([rng.integers(size, size=nnz) for size in shape[:4]], index_dtype)
    return Coo(indices, rng.normal(size=(nnz, shape[4])), shape)


def densify(indices, values, shape):
    dense = np.zeros((*shape[:4], values.shape[1]))
    np.add.at(dense, tuple(indices), values)
    return dense


def dense_conv(x, weight, stride, padding, dilation):
    spans = np.multiply(dilation, np.array(weight.shape[:3]) - 1) + 1
    if padding == "same":
        sizes = np.array(x.shape[1:4])
        total = np.maximum((np.ceil(sizes / stride).astype(int) - 1) * stride + spans - sizes, 0)
        padding = (*total // 2, *total - total // 2)
    padded = np.pad(x, [(0, 0), *zip(padding[:3], padding[3:], strict=True), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, spans, axis=(1, 2, 3))
    steps = tuple(slice(None, None, step) for step in (1, *stride, 1, *dilation))
    return np.einsum("ndhwcijk,ijkcm->ndhwm", windows[steps], weight)


def assert_equals_dense(target, x, weight, bias, **attributes):
    out = convolve(target, x, weight, bias, **attributes)
    window = PLAIN | attributes
    occupied = densify(x.indices, np.ones((len(x.values), 1)), x.shape)
    if window.pop("subm"):
        window |= {"stride": (1, 1, 1), "padding": "same"}
    else:
        occupied = dense_conv(occupied, np.ones((*weight.shape[:3], 1, 1)), **window)
    sites, expected = np.nonzero(occupied[..., 0]), dense_conv(densify(*x), weight, **window) + bias
    assert out.shape == expected.shape
    assert_array_equal(out.indices, np.array(sites, x.indices.dtype), strict=True)
    assert_allclose(out.values, expected[sites], atol=1e-12, strict=True)


@on_every_target
@pytest.mark.parametrize("subm", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_random_layers_equal_the_dense_convolution(target, subm, seed):
    rng = np.random.default_rng(seed)
    kernel = rng.choice([1, 3, 3, 5] if subm else [1, 2, 3], 3).tolist()
    grid = rng.integers(1 if subm else 5, 9, 3).tolist()
    x = cloud(rng, (2, *grid, 2), rng.choice([0, 1, 20, 200]), rng.choice([np.int32, np.int64]))
    attributes = {
        "stride": tuple(rng.integers(1, 4, 3).tolist()),
        "dilation": tuple(rng.integers(1, 3, 3).tolist()),
        "padding": tuple(rng.integers(3, size=6).tolist()) if seed % 3 else "same",
    }
    assert_equals_dense(target, x, rng.normal(size=(*kernel, 2, 3)), rng.normal(size=3), subm=subm, **attributes)


@on_every_target
@pytest.mark.parametrize("subm", [False, True])
def test_an_output_of_several_blocks(target, subm):
    rng = np.random.default_rng(0)
    x = cloud(rng, (1, 14, 14, 14, 1), 3000)
    assert_equals_dense(target, x, rng.normal(size=(3, 3, 3, 1, 64)), np.zeros(64), subm=subm)


@on_every_target
@pytest.mark.parametrize(("channels", "filters"), [(0, 2), (2, 0)])
def test_no_channels_or_no_filters(target, channels, filters):
    x = cloud(np.random.default_rng(0), (1, 4, 4, 4, channels), 9)
    assert_equals_dense(target, x, np.ones((3, 3, 3, channels, filters)), np.ones(filters))


@on_every_target
@pytest.mark.parametrize("shape", [(0, 4, 4, 4, 1), (1, 4, 0, 4, 1)])
@pytest.mark.parametrize("subm", [False, True])
def test_an_empty_grid(target, shape, subm):
    out = convolve(target, to_coo(np.zeros(shape), sparse_dims=4), np.ones((3, 3, 3, 1, 1)), padding="same", subm=subm)
    assert (out.shape, out.indices.shape, out.values.shape) == (shape, (4, 0), (0, 1))


@on_every_target
def test_a_stride_that_skips_every_site(target):
    x = Coo(np.array([[0], [1], [1], [1]]), np.ones((1, 1), np.float32), (1, 4, 4, 4, 1))
    out = convolve(target, x, np.ones((1, 1, 1, 1, 2), np.float32), stride=(2, 2, 2))
    assert (out.shape, out.values.shape, out.values.dtype) == ((1, 2, 2, 2, 2), (0, 2), np.float32)


@on_every_target
@pytest.mark.parametrize("attributes", [{"subm": True}, {"stride": (2, 2, 2), "padding": (1,) * 6}])
@pytest.mark.parametrize(("side", "index_dtype"), [(2000, np.int32), (10**6, np.int32), (2**40, np.int64)])
def test_the_far_corner_of_a_huge_grid_equals_a_small_grid(target, attributes, side, index_dtype):
    rng = np.random.default_rng(0)
    near, weight = cloud(rng, (2, 6, 6, 6, 2), 60, index_dtype), rng.normal(size=(3, 3, 3, 2, 2))
    offset = np.array([[0], *[[side - 6]] * 3], index_dtype)
    far = Coo(near.indices + offset, near.values, (2, side, side, side, 2))
    if target != "numpy" and side**3 > 2**62:
        with pytest.raises(ValueError, match="only the NumPy target"):
            convolve(target, far, weight, **attributes)
        return
    out, expected = convolve(target, far, weight, **attributes), convolve("numpy", near, weight, **attributes)
    assert_array_equal(out.indices, expected.indices + offset // (PLAIN | attributes)["stride"][0], strict=True)
    assert_allclose(out.values, expected.values)


@on_every_target
def test_layers_share_the_rulebook_of_an_unsorted_input(target):
    rng = np.random.default_rng(0)
    x, weight = cloud(rng, (1, 4, 4, 4, 2), 50), rng.normal(size=(3, 3, 3, 2, 2))
    rulebook = run(target, sparse_rulebook, x, kernel=(3, 3, 3), **PLAIN | {"subm": True})
    first = run(target, sparse_conv, x, rulebook, weight)
    second = run(target, sparse_conv, first, rulebook, weight)
    assert_allclose(second.values, convolve("numpy", first, weight, subm=True).values)


@on_every_target
@pytest.mark.parametrize(
    ("site", "weight_shape", "attributes", "message"),
    [
        (4, (3, 3, 3, 2, 1), {}, "index 4 on axis 3 is outside"),
        (-1, (3, 3, 3, 2, 1), {"subm": True}, "index -1 on axis 3 is outside"),
        (0, (3, 2, 3, 2, 1), {"subm": True}, "must be odd"),
        (0, (3, 3, 3, 2, 1), {"dilation": (1, 2, 1)}, "spans 5 on axis 2"),
        (0, (3, 3, 3, 5, 1), {}, "and 2 channels"),
        (3, (1, 1, 1, 2, 1), {"padding": (0, 0, 2**31, 0, 0, 0)}, "does not fit in int32"),
    ],
)
def test_bad_input_is_refused(target, site, weight_shape, attributes, message):
    x = Coo(np.array([[0], [0], [0], [site]], np.int32), np.ones((1, 2)), (1, 4, 4, 4, 2))
    with pytest.raises(ValueError, match=message):
        convolve(target, x, np.ones(weight_shape), **attributes)


@on_every_target
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32])
def test_narrow_dtypes_are_kept(target, dtype):
    rng = np.random.default_rng(0)
    x, weight = cloud(rng, (1, 4, 4, 4, 2), 50), rng.normal(size=(3, 3, 3, 2, 2)).round()
    out = convolve(target, x._replace(values=x.values.round().astype(dtype)), weight.astype(dtype))
    expected = convolve("numpy", x._replace(values=x.values.round()), weight)
    assert_array_equal(out.values, expected.values.astype(dtype), strict=True)
