import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from symshape.lowering.kernels.special_functions import lgamma, polygamma
from tests.lowering.kernels.targets import on_every_target, run

POINTS = np.concatenate([np.geomspace(1e-8, 1e8, 50), np.linspace(-20.3, 5.2, 50)])


@on_every_target
def test_lgamma_is_right_in_double_precision_and_at_its_poles(target):
    x = np.append(POINTS, [0, -3, np.inf, np.nan])
    with np.errstate(all="ignore"):
        assert_allclose(run(target, lgamma, x), special.gammaln(x), rtol=1e-12, atol=1e-13)


@on_every_target
@pytest.mark.parametrize("order", [0, 1, 2, 7])
def test_polygamma_is_right_in_double_precision(target, order):
    with np.errstate(all="ignore"):
        assert_allclose(run(target, polygamma, POINTS, order=order), special.polygamma(order, POINTS), rtol=1e-10)
