import ml_dtypes
import numpy as np
import pytest
import scipy.special

from symshape.lowering.kernels.special import erf, gelu
from tests.lowering.kernels.runtime_oracle import assert_close, normal

pytestmark = pytest.mark.filterwarnings("error")

TINY = np.geomspace(1e-30, 1, 1000)
POINTS = np.concatenate([np.linspace(-12, 12, 200_001), TINY, -TINY])


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 6e-7), (np.float64, 1e-15)])
def test_erf_relative_error(dtype, tolerance):
    x = POINTS.astype(dtype)
    np.testing.assert_allclose(erf(x), scipy.special.erf(x.astype(np.float64)), rtol=tolerance)
    assert np.abs(erf(x)).max() == 1


@pytest.mark.parametrize("approximate", [False, True])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1.5e-6), (np.float64, 2e-15)])
def test_gelu_error(dtype, tolerance, approximate):
    x = POINTS.astype(dtype).astype(np.float64)
    odd = np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)) if approximate else scipy.special.erf(x / np.sqrt(2))
    result = gelu(x.astype(dtype), approximate=approximate)
    np.testing.assert_allclose(result, x * (1 + odd) / 2, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.float64])
def test_extremes(dtype):
    largest = ml_dtypes.finfo(dtype).max
    x = np.array([-np.inf, -largest, 0, largest, np.inf, np.nan], dtype)
    assert_close(erf(x), np.array([-1, -1, 0, 1, 1, np.nan], dtype), 0)
    for approximate in (False, True):
        assert_close(gelu(x, approximate=approximate), np.array([0, 0, 0, largest, np.inf, np.nan], dtype), 0)


@pytest.mark.parametrize("shape", [(), (0, 3), (3, 4)])
def test_any_shape_and_order(shape):
    x = normal(*shape).T
    assert_close(erf(x), np.asarray(scipy.special.erf(x)))
