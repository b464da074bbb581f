"""Sparse max pooling and the inverse convolution, against dense computations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import symshape
from symshape import InputError, ShapeError, ops
from symshape.lowering.kernels import sparse_conv, sparse_resampling
from tests.lowering.kernels.targets import on_every_target, run
from tests.lowering.kernels.test_sparse_conv import cloud, dense_conv, densify
from tests.rules.sparse.dense import compiled, inferred, result_of

CLOUD = "float64[N, D, H, W, 2] coo(4) nnz(K) coalesced"
WEIGHT = np.random.default_rng(0).normal(size=(3, 3, 3, 2, 2))
SHAPE = (2, 5, 6, 7, 2)
KERNEL = (3, 2, 3)
GEOMETRY = {"stride": (2, 1, 3), "padding": (1, 0, 2, 0, 1, 1), "dilation": (1, 2, 1)}


def planned(target, nnz):
    x = cloud(np.random.default_rng(nnz), SHAPE, nnz)
    return x, run(target, sparse_conv.sparse_rulebook, x, kernel=KERNEL, **GEOMETRY)


@on_every_target
@pytest.mark.parametrize("nnz", [0, 1, 60])
def test_pooling_takes_the_largest_stored_value(target, nnz):
    x, rulebook = planned(target, nnz)
    out = run(target, sparse_resampling.sparse_max_pool, x, rulebook)
    taps = np.eye(np.prod(KERNEL)).reshape(*KERNEL, 1, -1)
    is_stored = dense_conv(densify(x.indices, np.ones((nnz, 1)), SHAPE), taps, **GEOMETRY) > 0
    windows = [dense_conv(densify(*x)[..., [channel]], taps, **GEOMETRY) for channel in range(2)]
    expected = np.stack([np.where(is_stored, window, -np.inf).max(axis=-1) for window in windows], axis=-1)
    sites = np.nonzero(is_stored.any(axis=-1))
    assert out.shape == expected.shape
    assert_array_equal(out.indices, sites)
    assert_allclose(out.values, expected[sites])


@on_every_target
@pytest.mark.parametrize("nnz", [0, 1, 60])
def test_the_inverse_is_the_dense_transposed_convolution_at_the_old_sites(target, nnz):
    rng = np.random.default_rng(1)
    x, rulebook = planned(target, nnz)
    y = run(target, sparse_conv.sparse_conv, x, rulebook, rng.normal(size=(*KERNEL, 2, 3)))
    weight = rng.normal(size=(*KERNEL, 3, 4))
    bias = rng.normal(size=4)
    out = run(target, sparse_resampling.sparse_inverse_conv, y, rulebook, x, weight, bias)
    transposed = compiled(
        lambda y: ops.conv_transpose(
            y, weight.transpose(3, 4, 0, 1, 2), bias, output_padding=(1, 0, 1), channels_last=True, **GEOMETRY
        ),
        y="float64[N, D, H, W, 3]",
    )
    (expected,) = transposed(densify(*y))
    assert out.shape == expected.shape
    assert_array_equal(out.indices, np.unique(x.indices, axis=1))
    assert_allclose(out.values, expected[tuple(out.indices)], atol=1e-12)


def test_inverses_undo_the_layers_in_turn_with_their_rulebooks():
    def network(x):
        x = ops.sparse_conv3d(ops.sparse_max_pool3d(x, 3, stride=2), WEIGHT, stride=2)
        once = ops.sparse_inverse_conv3d(ops.relu(ops.sparse_conv3d(x, WEIGHT, subm=True)), WEIGHT)
        return once, ops.sparse_inverse_conv3d(once, WEIGHT)

    analysis = inferred(network, x=CLOUD)
    assert (
        str(result_of(analysis)) == "float64[N, (D - 1) // 2, (H - 1) // 2, (W - 1) // 2, 2] coo(4) nnz(nnz) coalesced"
    )
    assert str(result_of(analysis, 1)) == CLOUD
    assert analysis.prove("nnz <= 8*K")
    assert sum(op.name == "sym.sparse_rulebook" for op in analysis.program.walk()) == 3


def test_an_inverse_needs_a_partner_with_its_kernel():
    with pytest.raises(InputError, match="regular convolution or a pooling"):
        symshape.trace(lambda x: ops.sparse_inverse_conv3d(ops.sparse_conv3d(x, WEIGHT, subm=True), WEIGHT), x=CLOUD)
    with pytest.raises(ShapeError, match="kernel sizes"):
        inferred(lambda x: ops.sparse_inverse_conv3d(ops.sparse_max_pool3d(x, 2), WEIGHT), x=CLOUD)
