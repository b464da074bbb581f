import numpy as np
import pytest
from numpy.testing import assert_array_equal

from symshape import ShapeError, ops
from tests.rules.sparse.dense import compiled, inferred, result_of

X = np.arange(24.0).reshape(2, 3, 4)


def test_broadcast_to_gives_the_shape_that_is_asked_for():
    def spread(x, y):
        return ops.broadcast_to(x, [2, y.size(0), -1])

    analysis = inferred(spread, x="float64[A, B]", y="float64[M]")
    assert str(result_of(analysis)) == "float64[2, M, B]"
    assert analysis.prove("A == 1 or A == M")
    (result,) = compiled(spread, x="float64[A, B]", y="float64[M]")(X[0, :1], np.zeros(5))
    assert_array_equal(result, np.broadcast_to(X[0, :1], (2, 5, 4)), strict=True)
    with pytest.raises(ShapeError, match="the size 3 must be 1"):
        inferred(lambda x: ops.broadcast_to(x, [1]), x="float64[3]")


@pytest.mark.parametrize(("given", "dims"), [("[1, 3, 1]", (3, 1)), ("[2, 3, 1]", (2, 3, 1)), ("[N, 3, 1]", None)])
def test_squeeze_ones_drops_only_what_is_1(given, dims):
    def squeezed(x):
        return ops.squeeze_ones(x, axes=(0, -2))

    assert result_of(inferred(squeezed, x=f"float64{given}")).dims == dims
    x = X[: 2 if "2" in given else 1, :, :1]
    assert compiled(squeezed, x=f"float64{given}")(x)[0].shape == (dims or (3, 1))


def test_set_slice_equals_an_assignment():
    def assign(x, row):
        return ops.set_slice(x, row, [-1, 3], [0, -9], [1, -2], axes=(1, 2), dropped=(1,))

    expected, inputs = X.copy(), {"x": "float64[A, B, 4]", "row": "float64[R]"}
    expected[:, -1, 3::-2] = [7, 8]
    assert_array_equal(compiled(assign, **inputs)(X, np.array([7.0, 8.0]))[0], expected)
    assert inferred(assign, **inputs).prove("B >= 1 and (R == 1 or R == 2)")


def test_im2col_lists_each_block():
    run = compiled(lambda x: ops.im2col(x, kernel=(2, 2), stride=(1, 2), padding=(1, 0, 0, 0)), x="float64[N, C, H, W]")
    padded = np.pad(X, [(0, 0), (1, 0), (0, 0)])
    blocks = [padded[:, row : row + 2, column : column + 2].ravel() for row in range(3) for column in (0, 2)]
    assert_array_equal(run(X[None])[0], np.stack(blocks, axis=1)[None], strict=True)
