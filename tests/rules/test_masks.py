import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, fixed, floats, inferred, integers, model_of


@pytest.mark.parametrize(("shape", "axis"), [((0,), 0), ((1,), -1), ((4, 3), 1), ((4, 3), -3)])
def test_one_hot(shape, axis):
    indices, values = integers(*shape, low=-5, high=5), fixed([2, 7], "float32")
    assert_agrees("OneHot", indices, np.array(3), values, axis=axis)
    assert_agrees("OneHot", indices.astype(np.float32), fixed([3.5], "float32"), values, axis=axis)


def test_negative_indices_are_off_before_opset_11():
    model, feeds = model_of("OneHot", np.array([-1, 1]), fixed(2), fixed([0, 1]), opset=9)
    assert symshape.compile(model)(*feeds.values())[0].tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize("shape", [(0, 2), (1, 1), (2, 3, 4)])
@pytest.mark.parametrize(("diagonal", "upper"), [(None, 1), (fixed(-1), 1), (np.array(1), 0), (fixed(9), 0)])
def test_trilu(shape, diagonal, upper):
    assert_agrees("Trilu", floats(*shape), diagonal, upper=upper)


@pytest.mark.parametrize("shape", [(0, 2), (1, 1), (3, 4)])
def test_eye_like(shape):
    assert_agrees("EyeLike", floats(*shape))
    assert_agrees("EyeLike", floats(*shape), k=-1, dtype=7)


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("one_hot", ("int64[N]", fixed(-1), "float32[2]"), {}, "the depth must be at least 0"),
        ("one_hot", ("int64[N]", fixed(2), "float32[3]"), {}, "two values"),
        ("trilu", ("float32[N]",), {}, "rank 2 or more"),
        ("eye_like", ("float32[N]",), {}, "must have rank 2"),
        ("eye_like", ("float32[N, N]",), {"dtype": "flaot"}, "not flaot"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)


@pytest.mark.parametrize("axis", [0, -1])
def test_one_hot_follows_its_contents(axis):
    operands = fixed([1, -1, 5]), fixed(3), fixed([2, 7])
    assert_agrees("OneHot", *operands, axis=axis)
    expected = np.moveaxis([[2, 7, 2], [2, 2, 7], [2, 2, 2]], -1, axis)
    assert inferred("one_hot", *operands, axis=axis).contents == list(map(str, expected.ravel()))
