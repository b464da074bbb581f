import numpy as np
import pytest

import symshape
from tests.rules.single_op import assert_agrees, assert_same, computed, fixed, floats, inferred


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (4, 5)])
def test_roll(shape):
    x = floats(*shape)
    assert_same(computed("roll", x, np.array([7, -1]), axes=(0, -1)), np.roll(x, (7, -1), (0, 1)))
    assert_same(computed("roll", x, np.array([2])), np.roll(x, 2))


def test_contents_roll_too():
    assert inferred("roll", fixed([1, 2, 3]), fixed([1])).contents == ["3", "1", "2"]


def test_reverse_sequence():
    assert_agrees("ReverseSequence", floats(4, 3, 2), fixed([1, 4, 2]))
    assert_agrees("ReverseSequence", floats(3, 4), np.array([1, 4, 0]), batch_axis=0, time_axis=1)


@pytest.mark.parametrize("shape", [(0, 4, 2, 2), (1, 4, 2, 2), (2, 12, 4, 6)])
@pytest.mark.parametrize("mode", ["DCR", "CRD"])
def test_blocks(shape, mode):
    x = floats(*shape)
    assert_agrees("DepthToSpace", x, blocksize=2, mode=mode)
    assert_agrees("SpaceToDepth", x, blocksize=2)
    assert_same(computed("space_to_depth", computed("depth_to_space", x, block=2, order=mode), block=2, order=mode), x)


@pytest.mark.parametrize("shape", [(1, 1), (4, 7), (7, 2)])
def test_center_crop_pad(shape):
    assert_agrees("CenterCropPad", floats(*shape), fixed([4, 5]))
    assert_agrees("CenterCropPad", floats(*shape), fixed([3]), axes=[-1])


def test_col2im():
    assert_agrees("Col2Im", floats(2, 12, 12), fixed([4, 5]), fixed([2, 2]))
    geometry = {"strides": [2, 1], "pads": [1, 0, 2, 1], "dilations": [1, 2]}
    assert_agrees("Col2Im", floats(1, 6, 12), fixed([5, 5]), fixed([3, 2]), **geometry)


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "message"),
    [
        ("roll", ("float32[N]", fixed([1, 2])), {"axes": (0,)}, "shifts and axes"),
        ("reverse_sequence", ("float32[3, 1]", fixed([4])), {}, "must fit the sequences"),
        ("reverse_sequence", ("float32[3, 1]", "int64[1]"), {"batch_axis": 0}, "an axis is repeated"),
        ("depth_to_space", ("float32[1, 6, H, W]",), {"block": 2}, "blocks of 4"),
        ("space_to_depth", ("float32[1, 1, H, W]",), {"block": 0}, "must be positive"),
        ("center_crop_pad", ("float32[H, W]", fixed([1])), {}, "a size for each axis"),
        ("col2im", ("float32[1, 4, 5]", fixed([3, 3]), fixed([2, 2])), {}, "numbers of blocks 5 and 4"),
    ],
)
def test_bad_use_is_explained(op, operands, attributes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        inferred(op, *operands, **attributes)
