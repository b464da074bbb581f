import ml_dtypes
import numpy as np
import pytest

from symshape.lowering.kernels.kron import kron, kron_grad
from tests.lowering.kernels.targets import on_every_target, run

pytestmark = on_every_target

SMALL_SHAPES = [
    ((), ()),
    ((), (2, 3)),
    ((3,), (4,)),
    ((2, 3), (4, 5)),
    ((3,), (2, 2, 2)),
    ((2, 1, 3), (2, 2)),
    ((0, 3), (2, 2)),
    ((2, 3), (2, 0)),
]
# Each way that the NumPy kernel can go.
LARGE_SHAPES = [
    ((40, 33), (3, 4)),
    ((1, 900), (3, 2)),
    ((5, 6, 40), (2, 1, 3)),
    ((1501, 2), (2, 3)),
    ((2100, 1), (3, 1)),
    ((50, 60), (1, 3)),
    ((3001,), (5,)),
    ((3, 2), (20, 70)),
    ((70, 70), (1, 1)),
    ((4, 2), (20, 70)),
    ((2, 3), (2, 600)),
    ((3, 600), (4, 1)),
]


def sample(shape, dtype, seed=0):
    """Small whole numbers, which every dtype multiplies and adds exactly."""
    real, imaginary = np.random.default_rng(seed).integers(-3, 4, (2, *shape))
    return np.asarray(real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


@pytest.mark.parametrize(("x_shape", "y_shape"), SMALL_SHAPES + LARGE_SHAPES)
def test_kron_equals_numpy(target, x_shape, y_shape):
    x, y = sample(x_shape, "float32"), sample(y_shape[::-1], "float32", seed=1).T
    np.testing.assert_array_equal(run(target, kron, x, y), np.kron(x, y), strict=True)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", ml_dtypes.bfloat16, "complex64"])
def test_kron_keeps_the_dtype(target, dtype):
    x, y = sample((1501,), dtype), sample((3,), dtype, seed=1)
    np.testing.assert_array_equal(run(target, kron, x, y), np.kron(x, y), strict=True)


@pytest.mark.parametrize(("x_shape", "y_shape"), LARGE_SHAPES)
def test_kron_of_a_strided_double_by_a_single(target, x_shape, y_shape):
    x, y = sample(x_shape[::-1], "float64").T / 7, sample(y_shape, "float32", seed=1)
    np.testing.assert_array_equal(run(target, kron, x, y), np.kron(x, y), strict=True)


def gradient_by_definition(product, operand, out_grad):
    """kron is linear in each operand, so each entry of the gradient comes from one basis tensor."""
    basis = np.eye(operand.size).reshape(operand.size, *operand.shape)
    gradient = np.array([np.vdot(product(unit), out_grad) for unit in basis]).reshape(operand.shape)
    return (gradient if operand.dtype.kind == "c" else gradient.real).astype(operand.dtype)


@pytest.mark.parametrize(("x_shape", "y_shape"), SMALL_SHAPES)
@pytest.mark.parametrize(
    ("x_dtype", "y_dtype"), [("float16",) * 2, ("int32",) * 2, ("complex128",) * 2, ("float32", "complex64")]
)
def test_kron_grad(target, x_shape, y_shape, x_dtype, y_dtype):
    x, y = sample(x_shape, x_dtype), sample(y_shape, y_dtype, seed=1)
    out_grad = sample(np.kron(x, y).shape, y_dtype, seed=2)
    x_grad, y_grad = run(target, kron_grad, x, y, out_grad)
    np.testing.assert_array_equal(x_grad, gradient_by_definition(lambda u: np.kron(u, y), x, out_grad), strict=True)
    np.testing.assert_array_equal(y_grad, gradient_by_definition(lambda u: np.kron(x, u), y, out_grad), strict=True)


def test_kron_grad_refuses_a_gradient_of_another_shape(target):
    with pytest.raises(ValueError, match=r"must have shape \(4, 6\), not \(6, 4\)"):
        run(target, kron_grad, np.ones((2, 3)), np.ones((2, 2)), np.ones((6, 4)))
