"""More functions for `record_stablehlo.py`: products, reductions, windows, gathers, scatters, sorts and solvers."""

import itertools

import jax
import jax.numpy as jnp
from jax import lax

from tests.importers.mlir.jax_programs import program


def _hypot(a, b):
    return lax.sqrt(a * a + b * b)


def _with_ties_and_corners(x):
    corners = jnp.array([0.0, -0.0, jnp.inf, -jnp.inf, jnp.nan, 0.0])
    return jnp.concatenate([jnp.round(x), jnp.broadcast_to(corners, (x.shape[0], 6))], 1)


@program("b, n, d", "d, b, 3", "int32[n, d]")
def products(x, y, counts):
    narrow = (counts * 18).astype(jnp.int8)
    return (
        [jnp.einsum("bnd,dbk->bnk", x, y), jnp.tensordot(x, y, ((0, 2), (1, 0))), jnp.tensordot(x[0], y[0], 0)],
        [jnp.vdot(x, x), lax.dot(narrow, narrow.T, preferred_element_type=jnp.int32), (counts > 0) @ (counts < 3).T],
    )


@program("b, 4, n, d", "6, 4, 3, 2")
def convolutions(x, w):
    x = jnp.concatenate([x, x * x])
    conv = lax.conv_general_dilated
    pads = [(1, 1), (2, 0)]
    return (
        conv(x, w, (2, 1), "SAME"),
        conv(x, w, (1, 1), "VALID"),
        conv(x, w, (1, 2), [(-1, 3), (2, -1)], lhs_dilation=(2, 3), rhs_dilation=(2, 1)),
        conv(x, w[:, :2], (1, 1), pads, feature_group_count=2),
        conv(x, w, (1, 1), pads, batch_group_count=2),
        conv(x.transpose(3, 1, 2, 0), w.T, (1, 1), pads, dimension_numbers=("WCHN", "WHIO", "HNWC")),
        conv(x[..., 0, 0], w[..., 0, 0], (), ()),
        jax.grad(lambda x, w: (conv(x, w, (2, 2), pads) ** 2).sum(), (0, 1))(x[:, :, :1, :1], w),
    )


@program("b, n, d", "int32[b, n]")
def reductions(x, counts):
    def least_magnitude(first, second):
        return jax.tree.map(lambda a, b: jnp.where(abs(first[0]) < abs(second[0]), a, b), first, second)

    hard = _with_ties_and_corners(x[..., 0])
    return (
        [x.sum((0, 2)), x.prod(1), x.max(), x.min(2), (x > 0).any(1), (x > 0).all(2), x[:, :0].sum(1)],
        [hard.argmax(1), hard.argmin(1), jnp.round(x).argmax(1), counts.argmin(0), (counts > 0).argmax(1)],
        [lax.reduce(x, 0.5, lax.max, (1,)), lax.reduce(counts, 0, lax.bitwise_xor, (0, 1))],
        [lax.reduce(abs(x), 0.0, _hypot, (2, 0)), lax.reduce((x, -x), (jnp.inf, 0.0), least_magnitude, (1,))],
    )


@program("b, n", "int32[b, n]")
def windows(x, counts):
    slide = lax.reduce_window
    geometry = (2, 3), (1, 2), [(1, 0), (-1, 3)], (2, 1), (1, 2)
    return (
        [slide(x, -jnp.inf, lax.max, (1, 3), (1, 2), "SAME"), slide(x, 0.0, lax.add, (2, 5), (1, 1), "VALID")],
        [slide(x, 0.0, lax.add, *geometry), slide(x, 0.0, _hypot, *geometry), slide(x, 0.5, lax.min, *geometry)],
        [slide(counts, 0, lax.add, (1, 20), (1, 1), "SAME"), slide(counts > 0, False, lax.bitwise_or, *geometry)],
        [x.cumsum(1), x.cumprod(0), lax.cummin(counts, 1), lax.cummax(x, 1, reverse=True), lax.cumlogsumexp(x, 1)],
    )


@program("b, n", constraints=("n >= 3",))
def pooling_derivatives(x):
    def pooled(x):
        return lax.reduce_window(x, -jnp.inf, lax.max, (1, 3), (1, 2), [(0, 0), (1, 2)])

    return jax.grad(lambda x: (pooled(x) ** 2).sum())(jnp.round(x) + 5), jax.jvp(pooled, [x], [-x])


@program("b, n, 3", "int32[b, d]", constraints=("n >= 3",))
def gathers(x, at):
    numbers = lax.GatherDimensionNumbers((0, 3), (0,), (2, 1))
    return (
        [x[:, at], x[at, at], x[:, 1::2], x[0, -1], jnp.take(x, at, 1), jnp.take_along_axis(x, at[..., None], 1)],
        jax.vmap(lambda x, start: lax.dynamic_slice(x, (start, start), (2, 2)))(x, at[:, 0]),
        lax.gather(x, jnp.stack([at, -at], -1), numbers, (1, 2, 2), mode="clip"),
    )


@program("b, n", "int32[8]", "b, 8", constraints=("n >= 3",))
def scatters(x, at, updates):
    columns = x.at[:, at]
    numbers = lax.ScatterDimensionNumbers((1,), (0,), (0, 1))
    starts = jnp.array([[0, -1], [0, 1], [0, 5], [0, 1]])
    return (
        [f(updates) for f in (columns.add, columns.mul, columns.max, columns.min, columns.subtract)],
        [columns.apply(jnp.cos), columns.add(updates, mode="clip"), x.at[:, 1:3].set(2.0), x.at[0, 0].set(1.0)],
        jax.vmap(lambda row, new: row.at[at].add(new))(x, updates),
        lax.scatter_add(x, starts, jnp.ones((4, 2)), numbers, mode="drop"),
    )


@program("b, n", "int32[b, n]")
def sorts(x, counts):
    hard = _with_ties_and_corners(x)
    return (
        [jnp.sort(hard), jnp.argsort(hard), jnp.argsort(hard, descending=True), jnp.sort(x, 0), jnp.sort(x > 0)],
        [lax.sort((counts % 2, counts % 3, x), num_keys=3), jnp.sort(lax.complex(jnp.round(x), -x))],
        [lax.top_k(hard, 7), lax.top_k(x, x.shape[1])],
        [lax.approx_min_k(x, 1), lax.approx_max_k(x, x.shape[1])],
    )


@program("b, 3, 4, 5")
def fourier_transforms(x):
    z = lax.complex(x, x[::-1])
    return jnp.fft.fft(z), jnp.fft.ifft2(z), jnp.fft.rfftn(x, axes=(1, 2, 3)), jnp.fft.irfft2(z, (4, 9))


def _solved(x, y):
    square = x @ x.mT + 3 * jnp.eye(x.shape[1])
    solutions = [
        lax.linalg.triangular_solve(square, y if left else y.mT, left_side=left, lower=lower, transpose_a=transposed)
        for left, lower, transposed in itertools.product((True, False), repeat=3)
    ]
    unit = lax.linalg.triangular_solve(square, y, left_side=True, unit_diagonal=True)
    return solutions, unit, jnp.linalg.cholesky(square), jnp.linalg.eigvalsh(square)


@program("b, 3, 3", "b, 3, n")
def solvers(x, y):
    return _solved(x, y), _solved(x[:1], y[:1, :, :1])
