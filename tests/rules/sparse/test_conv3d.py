import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import symshape
from symshape import InputError, ShapeError, ops
from symshape.dims import evaluate, parse
from tests.lowering.kernels.test_sparse_conv import dense_conv
from tests.rules.sparse.dense import cloud, compiled, densify, inferred, result_of

CLOUD = "float64[N, D, H, W, 2] coo(4) nnz(K)"
WEIGHT = np.random.default_rng(0).normal(size=(3, 3, 3, 2, 2))
ONES = (1, 1, 1)


def subm(x, weight=WEIGHT, **attributes):
    return ops.sparse_conv3d(x, weight, subm=True, **attributes)


def rulebooks_in(function, **inputs):
    program = symshape.trace(function, **{"x": CLOUD} | inputs)
    symshape.infer(program)
    return sum(op.name == "sym.sparse_rulebook" for op in program.walk())


@pytest.mark.parametrize(
    ("attributes", "stride", "padding", "dilation"),
    [
        ({}, ONES, (0,) * 6, ONES),
        ({"stride": 2, "padding": 1}, (2, 2, 2), (1,) * 6, ONES),
        ({"padding": (1, 0, 2), "dilation": (1, 2, 2)}, ONES, (1, 0, 2) * 2, (1, 2, 2)),
        ({"stride": (1, 2, 3), "padding": (1, 0, 0, 2, 1, 3)}, (1, 2, 3), (1, 0, 1, 0, 2, 3), ONES),
        ({"padding": [(0, 0), (1, 0), (0, 2), (1, 1), (0, 0)]}, ONES, (1, 0, 1, 0, 2, 1), ONES),
        ({"stride": 2, "padding": "SAME", "dilation": 2}, (2, 2, 2), "same", (2, 2, 2)),
        ({"stride": 3, "padding": "valid"}, (3, 3, 3), (0,) * 6, ONES),
        ({"subm": True, "stride": 2, "padding": 5}, ONES, "same", ONES),
        ({"subm": True, "dilation": 2}, ONES, "same", (2, 2, 2)),
    ],
)
def test_it_equals_the_dense_convolution_within_its_bounds(attributes, stride, padding, dilation):
    rng = np.random.default_rng(1)
    weight, bias = rng.normal(size=(3, 1, 3, 2, 4)), rng.normal(size=4)
    analysis = inferred(lambda x: ops.sparse_conv3d(x, weight, bias, **attributes), x=CLOUD)
    run = symshape.compile(analysis, check_shapes=True)
    for nnz, index_dtype in ((0, np.int64), (1, np.int64), (40, np.int32), (2000, np.int64)):
        x = indices, _, shape = cloud(rng, (2, 5, 6, 7, 2), nnz, 4, index_dtype)
        (out,) = run(x)
        reached = densify(indices, np.ones((nnz, 1)), (*shape[:4], 1))
        if not attributes.get("subm"):
            reached = dense_conv(reached, np.ones((3, 1, 3, 1, 1)), stride, padding, dilation)
        sites, expected = np.nonzero(reached[..., 0]), dense_conv(densify(*x), weight, stride, padding, dilation) + bias
        assert out.shape == expected.shape
        assert_array_equal(out.indices, np.array(sites, index_dtype), strict=True)
        assert_allclose(out.values, expected[sites], atol=1e-12)
        sizes = dict(zip(map(parse, ["N", "D", "H", "W", "K", "nnz"]), (*shape[:4], nnz, len(out.values)), strict=True))
        assert all(evaluate(parse(constraint.expr), sizes) for constraint in analysis.constraints)


def test_nnz_is_bounded_by_the_grid_and_by_the_taps():
    analysis = inferred(lambda x: ops.sparse_conv3d(x, WEIGHT, padding=1), x=CLOUD)
    assert str(result_of(analysis)) == "float64[N, D, H, W, 2] coo(4) nnz(nnz) coalesced"
    assert analysis.prove("nnz <= 27*K and nnz <= N*D*H*W")
    assert analysis.prove("nnz <= 26*K") is None
    assert inferred(lambda x: ops.sparse_conv3d(x, WEIGHT, stride=2), x=CLOUD).prove("nnz <= 8*K")


def test_a_submanifold_keeps_the_nnz_of_a_coalesced_input_only():
    assert str(result_of(inferred(lambda x: subm(subm(x), dilation=2), x=f"{CLOUD} coalesced"))) == f"{CLOUD} coalesced"
    analysis = inferred(lambda x: (subm(x), subm(subm(x)), ops.coalesce(x), subm(ops.coalesce(x))), x=CLOUD)
    assert len({result_of(analysis, position).nnz for position in range(4)}) == 1
    assert analysis.prove("nnz == K") is None


def test_a_huge_grid_neither_overflows_nor_turns_dense():
    sites = np.array([[0, 0], [1999, 1999], [1999, 1999], [1998, 1999]], np.int32)
    (out,) = compiled(subm, x=CLOUD)((sites, np.eye(2), (1, 2000, 2000, 2000, 2)))
    assert_array_equal(out.indices, sites, strict=True)
    assert_allclose(out.values[0], WEIGHT[1, 1, 1, 0] + WEIGHT[1, 1, 2, 1])


def test_an_index_outside_the_grid_fails_at_run_time():
    with pytest.raises(ValueError, match="index 4 on axis 3 is outside"):
        compiled(subm, x=CLOUD)((np.array([[0], [0], [0], [4]]), np.ones((1, 2)), (1, 4, 4, 4, 2)))


def test_symbolic_kernel_sizes_are_constrained_like_any_other():
    program = symshape.trace(lambda x, w: (subm(x, w), ops.sparse_conv3d(x, w)), x=CLOUD, w="float64[T, T, T, C, M]")
    analysis = symshape.infer(program)
    assert analysis.prove("T % 2 == 1 and C == 2 and D >= T")
    assert result_of(analysis, 1).shape[1] == parse("D - T + 1")
    x, run = cloud(np.random.default_rng(0), (1, 4, 4, 4, 2), 9, 4), symshape.compile(program, check_shapes=True)
    assert_allclose(densify(*run(x, WEIGHT)[1]), dense_conv(densify(*x), WEIGHT, ONES, (0,) * 6, ONES), atol=1e-12)
    with pytest.raises(ValueError, match="sparse_rulebook"):
        run(x, WEIGHT[:2, :2, :2])


@pytest.mark.parametrize(
    ("function", "given", "message"),
    [
        (lambda x: subm(x, WEIGHT[:2]), CLOUD, r"(?s)test_conv3d\.py.*size 2 must be odd"),
        (lambda x: subm(x, WEIGHT[:, :, :, :1]), CLOUD, "channel counts .* 2 and 1"),
        (lambda x: ops.sparse_conv3d(x, WEIGHT, np.zeros(3)), CLOUD, "filters and biases"),
        (lambda x: ops.sparse_conv3d(x, WEIGHT), "float64[1, 2, 9, 9, 2] coo(4)", "kernel must fit"),
        (lambda x: ops.sparse_conv3d(x, WEIGHT, stride=0), CLOUD, "must be 1 or more"),
        (lambda x: ops.sparse_conv3d(x, WEIGHT, padding=-1), CLOUD, "cannot be negative"),
        (subm, "float64[N, D, H, W, 2]", "must be a COO tensor"),
        (subm, "float64[N, D, H, W, 2] coo(5)", "first 4 dims sparse"),
        (subm, "float32[N, D, H, W, 2] coo(4)", "float32 and float64"),
    ],
)
def test_a_layer_that_cannot_run_says_why(function, given, message):
    with pytest.raises(ShapeError, match=message):
        inferred(function, x=given)


def test_three_pairs_of_padding_are_refused():
    with pytest.raises(InputError, match="padding must be"):
        symshape.trace(lambda x: ops.sparse_conv3d(x, WEIGHT, padding=[(1, 1)] * 3), x=CLOUD)


def test_layers_on_the_same_sites_share_a_rulebook():
    def scaled(x):
        return ops.with_values(x, ops.values(x) * 2)

    def siblings(x):
        return [subm(ops.sparse_conv3d(x, weight, stride=2)) for weight in (WEIGHT, -WEIGHT)]

    assert rulebooks_in(lambda x: subm(scaled(ops.relu(subm(ops.coalesce(subm(x)), -WEIGHT))), stride=2)) == 1
    assert rulebooks_in(lambda x, w: subm(subm(x, ops.cast(w, to="float64"))), w="float32[3, 3, 3, 2, 2]") == 1
    assert rulebooks_in(siblings) == 2


def test_other_sites_or_geometry_get_a_rulebook_of_their_own():
    assert rulebooks_in(lambda x: subm(ops.sparse_conv3d(subm(x), WEIGHT, padding=1))) == 3
    assert rulebooks_in(lambda x: subm(subm(subm(x), dilation=2), WEIGHT[:1])) == 3
    assert rulebooks_in(lambda x, y: (subm(x), subm(y)), y=CLOUD) == 2


def test_a_rulebook_is_shared_into_a_branch_but_not_out_of_it():
    def branch(x, flag):
        return ops.cond(flag, lambda: subm(x), lambda: subm(x, -WEIGHT))[0]

    assert rulebooks_in(lambda x, flag: (subm(x), branch(x, flag)), flag="bool[]") == 1
    assert rulebooks_in(lambda x, flag: (branch(x, flag), subm(x)), flag="bool[]") == 3


def test_a_shared_rulebook_serves_an_unsorted_input():
    x = cloud(np.random.default_rng(0), (1, 4, 4, 4, 2), 50, 4)
    occupied, expected = densify(x[0], np.ones((50, 2)), x[2]) > 0, densify(*x)
    for _ in range(2):
        expected = np.tanh(dense_conv(expected, WEIGHT, ONES, "same", ONES)) * occupied
    run = compiled(lambda x: ops.to_dense(ops.tanh(subm(ops.tanh(subm(x))))), x=CLOUD)
    assert_allclose(run(x)[0], expected, atol=1e-12)


def test_the_lidar_example_prints_its_bounds_and_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "lidar_backbone.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "up1: float32[N, D, H, W, 8] coo(4) nnz(points) coalesced" in printed
    assert "8*points" in printed
    assert "13 layers use 5 rulebooks" in printed
    assert "sites in (1, 11, 400, 352, 32)" in printed
