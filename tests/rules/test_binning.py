import numpy as np
import pytest
from numpy.testing import assert_array_equal

from symshape import UnsupportedError, ops
from tests.rules.sparse.dense import compiled, inferred

IMAGE = "float64[N, C, H, W]"


def test_adaptive_places_point_at_the_first_maxima():
    def pool(x):
        return (*ops.adaptive_max_pool_with_indices(x, size=(2, 3)), ops.adaptive_max_pool(x, size=(2, 3)))

    x = np.random.default_rng(0).normal(size=(2, 3, 5, 7))
    maxima, places, expected = compiled(pool, x=IMAGE)(x)
    assert_array_equal(maxima, expected, strict=True)
    assert_array_equal(np.take_along_axis(x.reshape(2, 3, -1), places.reshape(2, 3, -1), 2).ravel(), expected.ravel())
    assert compiled(pool, x=IMAGE)(np.ones((1, 1, 5, 7)))[1].ravel().tolist() == [0, 2, 4, 14, 16, 18]


@pytest.mark.parametrize(("kernel", "lasts"), [((), [1, 4, 6]), ((1,), [0, 3, 6])])
def test_fractional_bins_touch_or_have_a_width(kernel, lasts):
    run = compiled(lambda x: ops.fractional_max_pool(x, size=(3,), kernel=kernel, offset=0.3), x="float64[N, C, L]")
    maxima, places = run(np.arange(7.0).reshape(1, 1, 7))
    assert maxima.ravel().tolist() == places.ravel().tolist() == lasts


def test_a_random_offset_has_a_shape_but_no_kernel():
    def pool(x):
        return ops.fractional_max_pool(x, size=(2, 3))

    assert inferred(pool, x=IMAGE).prove("H >= 2 and W >= 3")
    with pytest.raises(UnsupportedError, match="a random offset"):
        compiled(pool, x=IMAGE)
