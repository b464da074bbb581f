import ml_dtypes
import numpy as np
import pytest

from symshape.lowering.kernels.linalg import bmm, det, einsum, gemm, matmul
from tests.lowering.kernels.runtime_oracle import assert_close, normal, run_op


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4,), (4,)),
        ((4,), (2, 4, 3)),
        ((2, 3, 4), (4,)),
        ((2, 5, 3, 4), (4, 6)),
        ((2, 1, 3, 4), (5, 4, 2)),
        ((2, 3, 0), (0, 4)),
        ((0, 3, 2), (2, 4)),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64, ml_dtypes.bfloat16])
def test_matmul_matches_numpy(left, right, dtype):
    x, y = normal(*left, dtype=dtype), normal(*right, seed=1, dtype=dtype)
    assert_close(matmul(x, y), np.asarray(x.astype(np.float64) @ y.astype(np.float64), dtype))


def test_matmul_reads_views():
    x = normal(2, 6, 3, 8)
    for view in (x.transpose(0, 2, 1, 3), x.transpose(3, 0, 1, 2), x[..., ::2], x[..., ::-1, :]):
        assert_close(matmul(view, view.swapaxes(2, 3)), view.copy() @ view.swapaxes(2, 3).copy())


def test_integer_products_are_exact():
    x = np.array([[2**31 + 1]])
    assert gemm(x, x, np.array([1])).tolist() == [[(2**31 + 1) ** 2 + 1]]


def test_bmm_does_not_broadcast():
    assert_close(bmm(normal(2, 3, 0), normal(2, 0, 4)), np.zeros((2, 3, 4), np.float32))
    with pytest.raises(ValueError, match=r"not \[1, 3, 4\] and \[2, 4, 5\]"):
        bmm(normal(1, 3, 4), normal(2, 4, 5))


@pytest.mark.parametrize("transpose_a", [False, True])
@pytest.mark.parametrize("transpose_b", [False, True])
def test_gemm_matches_onnxruntime(transpose_a, transpose_b):
    operands = normal(4, 4), normal(4, 4, seed=1), normal(4)
    expected = run_op("Gemm", *operands, alpha=0.5, beta=-2.0, transA=transpose_a, transB=transpose_b)
    assert_close(gemm(*operands, alpha=0.5, beta=-2.0, transpose_a=transpose_a, transpose_b=transpose_b), expected)


def test_gemm_transposes_only_the_last_two_axes():
    a, b = normal(2, 5, 3), normal(5, 7)
    assert_close(gemm(a, b, transpose_a=True), np.einsum("bkm,kn->bmn", a, b))


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [("bij, bjk -> bik", [(2, 3, 4), (2, 4, 5)]), ("...ii->...i", [(2, 3, 3)]), ("i,i", [(4,)] * 2)],
)
def test_einsum_matches_onnxruntime(equation, shapes):
    operands = [normal(*shape) for shape in shapes]
    assert_close(einsum(*operands, equation=equation), run_op("Einsum", *operands, equation=equation))


def test_det():
    assert_close(det(normal(2, 3, 3)), run_op("Det", normal(2, 3, 3)))
    assert_close(det(np.array([[1, 2], [3, 4]], np.float16)), np.array(-2, np.float16))
