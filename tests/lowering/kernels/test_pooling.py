import numpy as np
import pytest

from symshape.lowering.kernels import pooling
from tests.lowering.kernels.runtime_oracle import assert_close, normal, run_op, window_attributes

windows = pytest.mark.parametrize(
    ("shape", "keywords"),
    [
        ((2, 3, 11), {"kernel": (3,), "stride": (2,), "padding": (1, 2)}),
        ((2, 3, 11), {"kernel": (11,)}),
        ((1, 2, 5), {"kernel": (2,), "stride": (2,), "padding": (1, 1), "ceil_mode": True}),
        ((2, 2, 8, 9), {"kernel": (3, 2), "stride": (2, 3), "ceil_mode": True}),
        ((2, 2, 8, 9), {"kernel": (2, 3), "dilation": (3, 2), "padding": (1, 0, 1, 2)}),
        ((1, 2, 7, 6), {"kernel": (2, 3), "stride": (2, 2), "padding": "same_upper"}),
        ((1, 2, 7, 6), {"kernel": (2, 3), "stride": (2, 2), "padding": "same_lower"}),
        ((1, 2, 4, 5, 6), {"kernel": (1, 2, 3), "stride": (2, 1, 2)}),
        ((1, 1, 1, 1), {"kernel": (1, 1)}),
    ],
)


@windows
@pytest.mark.parametrize("column_major", [False, True])
def test_max_pool_matches_onnxruntime(shape, keywords, column_major):
    x = np.floor(normal(*shape))  # whole numbers, so that there are ties
    expected = run_op("MaxPool", x, outputs=2, **window_attributes(column_major=column_major, **keywords))
    assert_close(pooling.max_pool(x, **keywords), expected[0])
    assert_close(pooling.max_pool_with_indices(x, column_major=column_major, **keywords), expected)


@windows
@pytest.mark.parametrize("count_padding", [False, True])
def test_average_pool_matches_onnxruntime(shape, keywords, count_padding):
    x, keywords = normal(*shape), {**keywords, "count_padding": count_padding}
    assert_close(pooling.average_pool(x, **keywords), run_op("AveragePool", x, **window_attributes(**keywords)))


@windows
def test_lp_pool_matches_onnxruntime(shape, keywords):
    x = normal(*shape)
    assert_close(pooling.lp_pool(x, p=3, **keywords), run_op("LpPool", x, p=3, **window_attributes(**keywords)))


def test_padding_never_wins_the_maximum():
    x = np.full((1, 1, 2), -128, np.int8)
    maxima, indices = pooling.max_pool_with_indices(x, kernel=(2,), padding=(1, 1))
    assert_close(maxima, np.full((1, 1, 3), -128, np.int8))
    assert indices.tolist() == [[[0, 0, 1]]]


@pytest.mark.parametrize(
    "kernel", [pooling.max_pool, pooling.average_pool, pooling.lp_pool, pooling.max_pool_with_indices]
)
def test_empty_half_precision_batch(kernel):
    result = kernel(normal(0, 2, 6, dtype=np.float16), kernel=(2,), stride=(2,))
    assert_close(result[0] if isinstance(result, tuple) else result, np.empty((0, 2, 3), np.float16))


@pytest.mark.parametrize(
    ("kernel", "reduce"), [(pooling.adaptive_average_pool, np.mean), (pooling.adaptive_max_pool, np.max)]
)
def test_adaptive_bins_overlap_where_sizes_do_not_divide(kernel, reduce):
    x = normal(2, 3, 5, 4)
    rows, columns = (slice(0, 2), slice(1, 4), slice(3, 5)), (slice(0, 2), slice(2, 4))
    bins = np.array([[reduce(x[:, :, row, column], axis=(2, 3)) for column in columns] for row in rows])
    assert_close(kernel(x, size=(3, 2)), bins.transpose(2, 3, 0, 1))
    assert_close(kernel(x, size=(1, 1)), reduce(x, axis=(2, 3), keepdims=True))
    assert kernel(x, size=(0, 2)).shape == (2, 3, 0, 2)


@pytest.mark.parametrize(("shape", "output_shape"), [((2, 3, 4, 6), None), ((2, 3, 5, 7), np.array([2, 3, 5, 7]))])
def test_max_unpool_matches_onnxruntime(shape, output_shape):
    keywords = {"kernel": (2, 2), "stride": (2, 2)}
    operands = (*pooling.max_pool_with_indices(normal(*shape), **keywords), output_shape)
    expected = run_op("MaxUnpool", *operands[: 2 if output_shape is None else 3], **window_attributes(**keywords))
    assert_close(pooling.max_unpool(*operands, **keywords), expected)
