"""The two targets agree where CuPy's own functions differ from NumPy's."""

import ml_dtypes
import numpy as np
import pytest

import symshape
from symshape import ops
from tests.lowering.cuda.devices import DEVICES
from tests.lowering.programs import run

pytestmark = pytest.mark.parametrize("device", DEVICES)

FLOATS = [0.0, -0.0, 0.1, -0.1, 1, -1, 3, -3, 5, 6e4, np.inf, -np.inf, np.nan]


def traced(function, *arrays):
    types = {name: f"{x.dtype}{list(x.shape)}" for name, x in zip("abc", arrays, strict=False)}
    return symshape.trace(lambda **operands: function(*operands.values()), **types)


def assert_targets_agree(device, function, *arrays):
    program = traced(function, *arrays)
    for result, expected in zip(run(device, program, *arrays), run("numpy", program, *arrays), strict=True):
        assert result.dtype == expected.dtype
        np.testing.assert_equal(result.tolist(), expected.tolist())  # which tells 0.0 from -0.0


def test_choosing_keeps_bfloat16(device):
    x = np.arange(4).reshape(2, 2).astype(ml_dtypes.bfloat16)
    assert_targets_agree(device, ops.where, np.array([True, False]), x, -x)
    assert_targets_agree(device, ops.trilu, x)


@pytest.mark.parametrize("op", [ops.mod, ops.fmod, ops.floor_div])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_divide_exactly(device, op, dtype):
    x = np.array(FLOATS, dtype)
    assert_targets_agree(device, op, x[:, None], x)


@pytest.mark.parametrize("op", [ops.mod, ops.fmod, ops.floor_div, ops.div])
@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.uint64])
def test_integers_divide_exactly(device, op, dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, limits.min + 3, 0, 2, 10, limits.max // 2 + 8, limits.max], dtype)
    assert_targets_agree(device, op, x[:, None], x)


@pytest.mark.parametrize("reduction", ["none", "max", "min"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scatters_to_one_place(device, reduction, dtype):
    x = np.array([0.1, np.finfo(dtype).max, -0.3, 1, np.nan, -np.inf], dtype)
    indices = np.array([0, 0, 1, -4, 2, 3, 3, 4])
    updates = np.array([0.05, -0.7, 0, -0.2, -0.9, np.nan, 2, 1], dtype)
    assert_targets_agree(device, lambda *xs: ops.scatter_elements(*xs, reduction=reduction), x, indices, updates)
    rows = [np.stack([array, -array], axis=1) for array in (x, updates)]
    assert_targets_agree(
        device, lambda *xs: ops.scatter_nd(*xs, reduction=reduction), rows[0], indices[:, None], rows[1]
    )


@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize(
    "x",
    [
        np.int8([[100, 1], [-100, 1], [100, 1], [100, 0]]),
        np.array([[True, False], [False, False], [True, False]]),
        np.float32([[np.inf, 2], [np.inf, 1], [np.inf, 2], [np.nan, 0]]),
        np.zeros((3, 0), np.float32),
    ],
)
def test_distinct_slices(device, x, axis):
    assert_targets_agree(device, lambda x: ops.unique(x, axis=axis), x)


@pytest.mark.parametrize("index", [3, -4])
@pytest.mark.parametrize(
    "function",
    [
        ops.gather,
        ops.gather_elements,
        ops.gather_nd,
        lambda x, indices: ops.scatter_elements(x, indices, ops.cast(indices, to="float32")),
        lambda x, indices: ops.scatter_nd(x, indices, ops.cast(indices, to="float32")),
    ],
)
def test_checking_shapes_catches_an_index_out_of_range(device, function, index):
    x = np.ones((3, 1), np.float32)
    inside = np.array([[-3], [2]])
    program = traced(function, x, inside)
    run(device, program, x, inside, check_shapes=True)
    with pytest.raises(IndexError, match=f"index {index} is out of bounds"):
        run(device, program, x, np.array([[0], [index]]), check_shapes=True)
