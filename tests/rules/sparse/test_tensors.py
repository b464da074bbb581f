import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import symshape
from symshape import ShapeError, ops
from symshape.ir import REGISTRY
from tests.rules.sparse.dense import cloud, compiled, densify, inferred, mostly_zero, result_of

COO, CSR = "float64[R, C] coo(2) nnz(K)", "float64[R, C] csr nnz(K)"
KEEP_ZERO = sorted(
    name
    for name, declared in REGISTRY.items()
    if declared.traits.sparse and declared.traits.keeps_dtype and declared.traits.elementwise
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(5, 7), (0, 3), (3, 4, 6), (2, 0, 3)])
def test_conversions_keep_the_dense_array(rng, shape):
    def convert(x):
        coo, rows, csr = ops.to_coo(x), ops.to_coo(x, sparse_dims=1), ops.to_csr(x)
        routes = coo, rows, csr, ops.to_csr(coo), ops.to_csr(rows), ops.to_coo(csr), ops.to_coo(csr, sparse_dims=1)
        return [ops.indices(csr), ops.values(coo), *map(ops.to_dense, routes)]

    x = mostly_zero(rng, shape)
    indices, values, *dense = compiled(convert, x=f"float64[{', '.join('ABC'[: len(shape)])}]")(x)
    assert_array_equal(indices, np.argwhere(x).T, strict=True)
    assert_array_equal(values, x[x != 0], strict=True)
    for result in dense:
        assert_array_equal(result, x, strict=True)


def test_nnz_is_a_bounded_data_symbol_that_conversions_carry():
    analysis = inferred(lambda x: ops.to_coo(ops.to_csr(ops.coalesce(ops.to_coo(x)))), x="float32[R, C]")
    assert str(result_of(analysis)) == "float32[R, C] coo(2) nnz(nnz) coalesced"
    assert analysis.to_dict()["symbols"]["nnz"]["kind"] == "data"
    assert analysis.prove("nnz <= R*C")
    assert analysis.prove("nnz >= 1") is None


def test_coalesce_sorts_and_adds_up(rng):
    x = cloud(rng, (3, 4, 2), 30, sparse_dims=2, index_dtype=np.int32)
    merged, indices = compiled(lambda x: (ops.coalesce(x), ops.indices(x)), x="float64[A, B, 2] coo(2)")(x)
    assert_array_equal(merged.indices, np.unique(x[0], axis=1), strict=True)
    assert_allclose(densify(*merged), densify(*x))
    assert_array_equal(indices, x[0].astype(np.int64), strict=True)
    analysis = inferred(lambda x: ops.coalesce(x), x=COO)
    assert analysis.prove("nnz <= K and nnz <= R*C")
    assert analysis.prove("nnz == K") is None


def test_constructors_check_their_parts(rng):
    build = compiled(
        lambda sites, values: ops.to_dense(ops.sparse_coo(sites, values, [3, 4, 2])),
        sites="int64[S, K]",
        values="float64[L, C]",
    )
    x = cloud(rng, (3, 4, 2), 9, sparse_dims=2)
    assert_allclose(build(*x[:2])[0], densify(*x))
    with pytest.raises(ValueError, match="outside the shape"):
        build(x[0] + 3, x[1])
    with pytest.raises(ValueError, match="sparse_coo"):
        build(x[0], x[1][1:])
    matrix = scipy.sparse.csr_array(mostly_zero(rng, (4, 5)))
    from_rows = compiled(
        lambda crows, cols, values: ops.to_dense(ops.sparse_csr(crows, cols, values, [4, 5])),
        crows="int32[P]",
        cols="int32[K]",
        values="float64[K]",
    )
    assert_array_equal(from_rows(matrix.indptr, matrix.indices, matrix.data)[0], matrix.toarray())


def test_with_values_may_change_the_dense_dims(rng):
    x, weight = cloud(rng, (5, 3), 8, sparse_dims=1), rng.normal(size=(3, 2))
    project = compiled(lambda x: ops.to_dense(ops.with_values(x, ops.values(x) @ weight)), x="float64[R, C] coo(1)")
    assert_allclose(project(x)[0], densify(*x) @ weight)


@pytest.mark.parametrize("convert", ["to_coo", "to_csr"])
@pytest.mark.parametrize("name", KEEP_ZERO)
def test_unary_ops_equal_the_dense_ones(rng, name, convert):
    def both(x):
        return ops.to_dense(getattr(ops, name)(getattr(ops, convert)(x))), getattr(ops, name)(x)

    x = mostly_zero(rng, (4, 5))
    with np.errstate(invalid="ignore"):
        assert_allclose(*compiled(both, x="float64[R, C]")(x), strict=True)


def test_unary_ops_take_each_duplicate_alone():
    x = np.array([[1, 1], [0, 0]]), np.array([3.0, -2.0]), (2, 1)
    alone, merged = compiled(lambda x: (ops.relu(x), ops.relu(ops.coalesce(x))), x=COO)(x)
    assert alone.values.tolist() == [3, 0]
    assert merged.values.tolist() == [1]


def test_isnan_keeps_every_stored_entry():
    x = np.array([[1, 0, 0, 1, 1], [2, 1, 1, 2, 0]]), np.array([np.nan, np.inf, -np.inf, 1, 0]), (2, 3)
    mask, dense = compiled(lambda x: (ops.isnan(x), ops.to_dense(ops.isnan(x))), x=COO)(x)
    assert_array_equal(mask.indices, x[0])
    assert_array_equal(mask.values, np.isnan(x[1]), strict=True)
    assert_array_equal(dense, np.array([[0, 0, 0], [0, 0, 1]], bool), strict=True)


@pytest.mark.parametrize("shape", [(4, 5), (2, 3, 4), (0, 2)])
def test_isnan_of_csr_equals_the_dense_one(rng, shape):
    x = mostly_zero(rng, shape)
    x[x > 0.5] = np.nan
    run = compiled(lambda x: ops.to_dense(ops.isnan(ops.to_csr(x))), x=f"float64{list(shape)}")
    assert_array_equal(run(x)[0], np.isnan(x), strict=True)


@pytest.mark.parametrize("given", [COO, CSR])
def test_isnan_and_cast_change_only_the_dtype(given):
    analysis = inferred(lambda x: (ops.isnan(x), ops.cast(x, to="int8")), x=given)
    assert str(result_of(analysis, 0)) == given.replace("float64", "bool")
    assert str(result_of(analysis, 1)) == given.replace("float64", "int8")


@pytest.mark.parametrize("convert", ["to_coo", "to_csr"])
@pytest.mark.parametrize(("left", "right"), [((4, 5), (5, 3)), ((2, 4, 5), (5, 3)), ((2, 4, 5), (2, 5, 3))])
def test_matmul_equals_the_dense_one(rng, convert, left, right):
    x, y = mostly_zero(rng, left), rng.normal(size=right)
    run = compiled(
        lambda x, y: ops.sparse_matmul(getattr(ops, convert)(x), y), x=f"float64{list(left)}", y=f"float64{list(right)}"
    )
    assert_allclose(run(x, y)[0], x @ y, strict=True)


def test_matmul_takes_scipy_arrays_and_ties_the_inner_sizes(rng):
    x, y = mostly_zero(rng, (4, 5)), rng.normal(size=(5, 2))
    program = symshape.trace(lambda x, y: ops.sparse_matmul(x, y), x=CSR, y="float64[J, N]")
    assert symshape.infer(program).prove("C == J")
    assert_allclose(symshape.compile(program)(scipy.sparse.csc_array(x), y)[0], x @ y)


@pytest.mark.parametrize(
    ("function", "given", "message"),
    [
        (lambda x: ops.exp(x), COO, "exp does not take a COO tensor"),
        (lambda x: x + x, CSR, "add does not take a CSR tensor"),
        (lambda x: ops.coalesce(x), CSR, "must be a COO tensor, not a CSR one"),
        (lambda x: ops.values(x), "float32[N]", "must be a COO or CSR tensor, not a dense one"),
        (lambda x: ops.sparse_matmul(x, x), COO, "y must be a dense tensor"),
        (lambda x: ops.to_csr(x), "float32[N]", "a CSR tensor has 2 dims"),
        (lambda x: ops.to_coo(x, sparse_dims=3), "float32[N, M]", "from 1 to all of its 2 dims"),
    ],
)
def test_an_op_names_the_layout_that_it_does_not_take(function, given, message):
    with pytest.raises(ShapeError, match=message):
        inferred(function, x=given)


def test_an_operand_of_unknown_rank_is_no_contradiction():
    assert result_of(inferred(lambda x: ops.values(x), x="float32[*]")).dims is None


def test_a_promise_to_be_coalesced_is_checked_on_entry():
    run = compiled(lambda x: ops.values(ops.coalesce(x)), x=f"{COO} coalesced")
    assert run((np.array([[0, 1], [1, 0]]), np.ones(2), (2, 2)))[0].shape == (2,)
    with pytest.raises(ValueError, match="not sorted and distinct"):
        run((np.array([[1, 1], [0, 0]]), np.ones(2), (2, 2)))


def test_a_written_nnz_names_its_symbol_and_is_checked(tmp_path):
    path = tmp_path / "written.mlir"
    text = "sym.func @main(%x: GIVEN) {\n %y = sym.coalesce %x : WRITTEN\n sym.return %y\n}".replace("GIVEN", COO)
    path.write_text(text.replace("WRITTEN", "float64[R, C] coo(2) nnz(sites)"))
    assert symshape.infer(path).prove("sites <= K")
    for wrong in ("float64[R, C] coo(2) nnz(K + 1)", "float64[R, C] csr"):
        path.write_text(text.replace("WRITTEN", wrong))
        with pytest.raises(ShapeError, match="is written as"):
            symshape.infer(path)
