import numpy as np
import pytest
from numpy.testing import assert_allclose

from symshape import ShapeError, ops
from tests.rules.sparse.dense import compiled, inferred, result_of


def sample(rng, shape, dtype):
    values = rng.integers(-4, 5, shape) + (1j * rng.integers(-4, 5, shape) if "complex" in dtype else 0)
    return np.asarray(values, dtype)


def symbolic(array, stem):
    return f"{array.dtype}[{', '.join(f'{stem}{axis}' for axis in range(array.ndim))}]"


def gradient(product, operand, out_grad):
    """The product is linear in each operand, so a unit in each place gives that place's gradient."""
    units = np.eye(operand.size).reshape(operand.size, *operand.shape)
    found = np.reshape([np.vdot(product(unit), out_grad) for unit in units], operand.shape)
    return (found if operand.dtype.kind == "c" else found.real).astype(operand.dtype)


@pytest.mark.parametrize("dtypes", [("float64",) * 2, ("int32",) * 2, ("complex64",) * 2, ("float32", "complex64")])
@pytest.mark.parametrize("shapes", [((2, 3), (3, 2)), ((3,), (2, 1, 2)), ((2, 2), ()), ((), ()), ((0, 2), (2, 3))])
def test_kron_and_its_gradient_equal_numpys(dtypes, shapes):
    rng = np.random.default_rng(0)
    x, y = (sample(rng, shape, dtype) for shape, dtype in zip(shapes, dtypes, strict=True))
    g = sample(rng, np.shape(np.kron(x, y)), dtypes[1])
    run = compiled(
        lambda x, y, g: (ops.kron(x, y), *ops.kron_grad(x, y, g)),
        x=symbolic(x, "x"),
        y=symbolic(y, "y"),
        g=symbolic(g, "g"),
    )
    expected = np.kron(x, y), gradient(lambda u: np.kron(u, y), x, g), gradient(lambda u: np.kron(x, u), y, g)
    for result, wanted in zip(run(x, y, g), expected, strict=True):
        assert_allclose(result, wanted, strict=True)


def test_the_gradients_shape_is_tied_to_the_product():
    analysis = inferred(lambda x, y, g: ops.kron_grad(x, y, g), x="float32[A]", y="float32[B, 3]", g="float32[P, Q]")
    assert analysis.prove("P == B and Q == 3*A")
    assert [result_of(analysis, position).rank for position in (0, 1)] == [1, 2]


@pytest.mark.parametrize(
    ("y", "g", "message"),
    [
        ("float32[3]", "float32[7]", "must be equal"),
        ("float32[3]", "float32[1, 6]", "must have rank 1"),
        ("float64[3]", "float64[6]", "float32 and float64"),
        ("complex64[3]", "float32[6]", "complex64 and float32"),
    ],
)
def test_a_gradient_that_cannot_be_the_products_is_a_contradiction(y, g, message):
    with pytest.raises(ShapeError, match=message):
        inferred(lambda x, y, g: ops.kron_grad(x, y, g), x="float32[A]", y=y, g=g)
