import numpy as np
import pytest

from symshape.lowering.kernels import normalization
from tests.lowering.kernels.runtime_oracle import assert_close, normal, run_op

X = normal(3, 6, 5, 4)
SCALE, BIAS, MEAN = (normal(6, seed=seed) for seed in range(3))
VARIANCE = np.square(normal(6, seed=3))


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(normalization, "NORM_BLOCK_VALUES", 50)


@pytest.mark.parametrize("axis", [0, 1, -2, -1])
@pytest.mark.parametrize(
    ("kernel", "op"),
    [
        (normalization.softmax, "Softmax"),
        (normalization.log_softmax, "LogSoftmax"),
        (normalization.hardmax, "Hardmax"),
        (normalization.lp_norm, "LpNormalization"),
    ],
)
def test_kernels_along_an_axis(kernel, op, axis):
    for x in (X, 1000 * X, X.transpose(2, 0, 3, 1), X[:1, :1]):
        assert_close(kernel(x, axis=axis), run_op(op, x, axis=axis))


def test_softmax_of_masked_and_missing_values():
    x = np.array([[0, -np.inf, 0], [1, np.nan, 2]], np.float32)
    assert_close(normalization.softmax(x), np.array([[0.5, 0, 0.5], [np.nan] * 3], np.float32))


@pytest.mark.parametrize("axis", [0, 2, -1])
def test_layer_and_rms_norm(axis):
    scale, bias = normal(*X.shape[axis:], seed=1), normal(*X.shape[axis:], seed=2)
    expected = run_op("LayerNormalization", X, scale, bias, outputs=3, axis=axis, epsilon=0.1)
    assert_close(normalization.layer_norm(X, scale, bias, axis=axis, epsilon=0.1), expected)
    assert_close(normalization.rms_norm(X, scale, axis=axis), run_op("RMSNormalization", X, scale, opset=23, axis=axis))


def test_layer_norm_survives_a_large_mean():
    assert_close(normalization.layer_norm(X + 1000)[0], normalization.layer_norm(X)[0], 1e-2)


def test_batch_norm():
    operands = SCALE, BIAS, MEAN, VARIANCE
    expected = run_op("BatchNormalization", X, *operands)
    assert_close(normalization.batch_norm(X, *operands), expected)
    last = normalization.batch_norm(np.moveaxis(X, 1, -1), *operands, channels_last=True)
    assert_close(last, np.moveaxis(expected, 1, -1))


def test_batch_norm_training():
    mean, variance = X.mean(axis=(0, 2, 3)), X.var(axis=(0, 2, 3))
    y = run_op("BatchNormalization", X, SCALE, BIAS, mean, variance)
    expected = y, 0.75 * MEAN + 0.25 * mean, 0.75 * VARIANCE + 0.25 * variance
    assert_close(normalization.batch_norm_training(X, SCALE, BIAS, MEAN, VARIANCE, momentum=0.75), expected)


def test_instance_and_group_norm():
    assert_close(normalization.instance_norm(X, SCALE, BIAS), run_op("InstanceNormalization", X, SCALE, BIAS))
    expected = run_op("GroupNormalization", X, SCALE, BIAS, num_groups=2)
    assert_close(normalization.group_norm(X, SCALE, BIAS, groups=2), expected)
    per_channel = normalization.group_norm(X, SCALE[:2].repeat(3), groups=2)
    assert_close(normalization.group_norm(X, SCALE[:2], groups=2), per_channel)


@pytest.mark.parametrize("size", [1, 3, 4, 9])
def test_local_response_norm(size):
    neighbours = (X[:, max(channel - (size - 1) // 2, 0) : channel + size // 2 + 1] for channel in range(6))
    energy = np.stack([np.square(window).sum(axis=1) for window in neighbours], axis=1)
    assert_close(normalization.local_response_norm(X, size=size, alpha=0.5), X / (1 + 0.5 / size * energy) ** 0.75)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(0, 2, 3), (2, 0, 3), (2, 2, 0), (1, 1, 1), (2, 2, 3)])
@pytest.mark.parametrize(
    "kernel",
    [
        normalization.softmax,
        normalization.log_softmax,
        normalization.hardmax,
        normalization.rms_norm,
        normalization.instance_norm,
        normalization.lp_norm,
        lambda x: normalization.layer_norm(x)[0],
        lambda x: normalization.local_response_norm(x, size=3),
    ],
)
def test_half_precision_at_any_size(kernel, shape):
    x = 300 * normal(*shape, dtype=np.float16)  # the squares overflow float16
    result = kernel(x)
    assert result.shape == shape
    assert_close(result, kernel(x.astype(np.float32)).astype(np.float16))
