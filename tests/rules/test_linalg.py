import pytest

from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, layer, program, summary


@pytest.mark.parametrize(
    ("x", "y"), [("[A, M, K]", "[B, L, N]"), ("[K]", "[B, L, 2]"), ("[M, K]", "[L]"), ("[K]", "[L]")], ids=str
)
def test_matmul_demands_what_onnxruntime_does(x, y):
    assert_agrees_with_runtime(layer("MatMul", f"float32{x}", f"float32{y}"), sizes=(1, 2, 3), tight=True, runs=60)


@pytest.mark.parametrize("transposed", [(0, 0), (1, 0), (0, 1), (1, 1)], ids=str)
def test_gemm(transposed):
    attributes = {"transA": transposed[0], "transB": transposed[1], "alpha": 0.5, "beta": 2.0}
    model = layer("Gemm", "float32[A, B]", "float32[C, D]", "float32[E]", **attributes)
    assert_agrees_with_runtime(model, sizes=(1, 2), tight=True, runs=32)


def test_gemm_keeps_leading_axes():
    assert summary(program("gemm", "float32[B, K, M]", "float32[K, N]", transpose_a=True))[0] == ["float32[B, M, N]"]
    assert summary(program("gemm", "float32[K]", "float32[K, N]", transpose_a=True))[0] == ["float32[N]"]


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ij,jk->ik", ("[M, K]", "[L, N]")),
        ("bij, bjk", ("[A, 2, 3]", "[B, 3, N]")),
        ("...ij,...j->...i", ("[A, M, 2]", "[B, 2]")),
        ("i...i", ("[M, B, N]",)),
        ("ba", ("[M, N]",)),
        ("i,i->", ("[M]", "[N]")),
    ],
)
def test_einsum(equation, shapes):
    model = layer("Einsum", *(f"float32{shape}" for shape in shapes), equation=equation)
    assert_agrees_with_runtime(model, sizes=(1, 2, 3), tight=True)


def test_an_implicit_einsum_result_has_capitals_first():
    assert summary(program("einsum", "float32[M, N]", equation="aB"))[0] == ["float32[N, M]"]


def test_det():
    assert_agrees_with_runtime(layer("Det", "float32[B, M, N]"), sizes=(1, 2, 3), tight=True)


@pytest.mark.parametrize(
    ("message", "equation"),
    [
        ("is not an einsum equation", "i..j->i"),
        ("2 terms for 1 operands", "ij,jk"),
        ("must have rank 3, not 2", "ijk"),
        ("too many labels for rank 2", "i...jk"),
        ("label 'k' is on no operand", "ij->k"),
        ("repeats the label 'i'", "ij->ii"),
        ("must have an ellipsis", "...j->j"),
        ("along a diagonal 2 and 3", "ii"),
    ],
)
def test_einsum_names_what_is_wrong(message, equation):
    assert_rejected(message, "einsum", "float32[2, 3]", equation=equation)


@pytest.mark.parametrize(
    ("message", "op", "operands"),
    [
        ("inner sizes 3 and 4", "gemm", ("float32[M, 3]", "float32[4, N]")),
        ("b must have rank 2, not 3", "gemm", ("float32[M, 3]", "float32[1, 3, N]")),
        ("size 5 must be 1 or 4", "gemm", ("float32[M, 3]", "float32[3, 4]", "float32[5]")),
        ("a scalar is not a matrix", "matmul", ("float32[]", "float32[3]")),
        ("batch sizes 1 and 2", "bmm", ("float32[1, M, K]", "float32[2, K, N]")),
        ("not int32", "det", ("int32[2, 2]",)),
    ],
)
def test_products_name_what_is_wrong(message, op, operands):
    assert_rejected(message, op, *operands)
