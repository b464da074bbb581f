import numpy as np
import pytest

from symshape.lowering.kernels.quantization import matmul_integer
from tests.lowering.kernels.targets import on_every_target, run


@on_every_target
@pytest.mark.parametrize("inner", [0, 256, 259, 40_000])
@pytest.mark.parametrize(("rows", "columns"), [((2, 3), (4,)), ((), (4,)), ((3,), ()), ((), ())])
def test_integer_products_are_exact_and_wrap_around(target, inner, rows, columns):
    rng = np.random.default_rng(0)
    x = rng.integers(253, 256, (*rows, inner)).astype(np.uint8)
    y = rng.integers(-128, -125, (inner, *columns)).astype(np.int8)
    expected = np.asarray(x.astype(np.int64) @ (y.astype(np.int64) - 127)).astype(np.int32)
    result = run(target, matmul_integer, x, y, None, np.array(127, np.int8))
    np.testing.assert_array_equal(result, expected, strict=True)
