"""The core ops' corners, inline and through their kernels, against onnxruntime or values worked out by hand."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import symshape
from symshape.lowering.kernels import binary, casts, constants
from tests.rules.single_op import assert_same, fixed, floats, integers, model_of, runtime

CASES = [
    *(
        ("Slice", (floats(4, 5), fixed([start]), fixed([end]), fixed([-1]), fixed([step])), {})
        for start, end, step in itertools.product((-9, -2, 0, 9), (-9, 3), (2, -1))
    ),
    *(
        ("Pad", (floats(4, 5), fixed(pads)), {"mode": mode})
        for mode in ("constant", "edge", "reflect", "wrap")
        for pads in ([1, 2, 0, 3], [-1, 2, 1, -2])
    ),
    ("Pad", (floats(0, 2), fixed([1, 1]), fixed(7, np.float32), fixed([-2])), {}),
    ("Gather", (floats(4, 5), fixed(-1)), {"axis": -1}),
    ("Gather", (floats(4), fixed(2)), {}),
    ("GatherElements", (floats(4, 5), integers(3, 7, low=-5, high=5)), {"axis": 1}),
    ("GatherND", (floats(2, 3, 4), integers(2, 5, 1)), {"batch_dims": 1}),
    ("GatherND", (floats(3, 4), fixed([1, -1])), {}),
    ("Split", (floats(7, 2),), {"num_outputs": 3, "outputs": 3}),
    ("Reshape", (floats(2, 3, 4), fixed([0, -1])), {}),
    ("Squeeze", (floats(1, 1), fixed([0, -1])), {}),
    ("Unsqueeze", (floats(), fixed([-1, 0])), {}),
    ("Expand", (floats(3, 1), fixed([2, 1, 4])), {}),
    ("Tile", (floats(2, 3), fixed([2, 0])), {}),
    ("Range", (fixed(5), fixed(-2), fixed(-3)), {}),
    ("Range", (fixed(0.5, np.float32), fixed(2, np.float32), fixed(0.4, np.float32)), {}),
    ("Div", (np.array([7, -7, 7, -7]), np.array([2, 2, -2, -2])), {}),
    ("Mod", (np.array([7, -7, 7, -7]), np.array([2, 2, -2, -2])), {}),
    ("Pow", (floats(3), np.array([2, 3, 0])), {}),
    ("Add", (floats(), floats()), {}),
    ("Sigmoid", (floats(3).astype(np.float16),), {}),
]


@pytest.mark.parametrize("check_shapes", [False, True])
@pytest.mark.parametrize(("op", "operands", "attributes"), CASES)
def test_agrees_with_onnxruntime(op, operands, attributes, check_shapes):
    model, feeds = model_of(op, *operands, opset=21, **attributes)
    results = symshape.compile(model, check_shapes=check_shapes)(*feeds.values())
    for result, expected in zip(results, runtime(model).run(None, feeds), strict=True):
        assert isinstance(result, np.ndarray)
        assert_same(result, expected)


def test_negative_integer_powers_round_toward_zero():
    assert binary.pow_(np.array([2, 1, -1, -1, -3]), np.array([-1, -5, -3, -2, 3])).tolist() == [0, 1, -1, 1, -27]


def test_shifts_past_the_width_leave_only_the_sign():
    x, by = np.int8([-5, 5, -5, 5]), np.int8([1, 1, 8, 100])
    assert binary.shift_left(x, by).tolist() == [-10, 10, 0, 0]
    assert binary.shift_right(x, by).tolist() == [-3, 2, -1, 0]


def test_a_range_of_large_integers_is_exact():
    assert constants.arange(*map(np.array, (2**60, 2**60 + 3, 2))).tolist() == [2**60, 2**60 + 2]


@pytest.mark.parametrize(
    ("attributes", "values", "expected"),
    [
        ({"to": "float8_e4m3fn"}, [1e6, -np.inf, np.nan, 0.3], [448, -448, np.nan, 0.3125]),
        ({"to": "float8_e4m3fn", "saturate": False}, [1e6], [np.nan]),
        ({"to": "float8_e8m0fnu"}, [0, 1, 1.1, np.inf], [2.0**-127, 1, 2, 2.0**127]),
        ({"to": "float8_e8m0fnu", "rounding": "nearest", "saturate": False}, [1.4, 1.5, 0], [1, 2, np.nan]),
        ({"to": "float8_e8m0fnu", "rounding": "down"}, [3.9], [2]),
    ],
)
def test_casts_to_narrow_floats(attributes, values, expected):
    np.testing.assert_array_equal(casts.cast(np.float32(values), **attributes).astype(np.float64), expected)


def test_narrow_integers_wrap():
    assert casts.cast(np.array([-1, 7], ml_dtypes.int4), to="uint8").tolist() == [255, 7]
    assert casts.cast(np.array([9, -1]), to="int4").tolist() == [-7, -1]


def test_an_unsigned_exponent_is_never_taken_for_a_negative_one():
    x, y = [1, 2, 3], [2**63, 2**63 + 1, 2**64 - 1]
    assert binary.pow_(np.uint64(x), np.uint64(y)).tolist() == [pow(a, b, 2**64) for a, b in zip(x, y, strict=True)]
