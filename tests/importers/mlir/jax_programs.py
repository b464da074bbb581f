"""Functions for `record_stablehlo.py` to export. Their arguments are given as `dtype[sizes]`, or by float32's sizes."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

SIZES = [{"b": 1, "n": 4, "d": 1}, {"b": 3, "n": 7, "d": 2}]


class Program(NamedTuple):
    function: Callable
    arguments: tuple[str, ...]
    form: str = "export"
    """Or "generic" for the export in generic form, or "lower" for `jit(f).lower()`, which keeps CHLO."""
    marks: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ("cpu",)


PROGRAMS = {}


def program(*arguments, **options):
    def register(function):
        PROGRAMS[function.__name__] = Program(function, arguments, **options)
        return function

    return register


def with_corners(x):
    corners = [0.0, -0.0, 0.5, -2.5, 0.49999997, 1e-6, 7e4, jnp.inf, -jnp.inf, jnp.nan]
    return jnp.concatenate([x, jnp.array(corners)])


@program("b, n", "b, n")
def arithmetic(x, y):
    unary = [lax.neg, lax.abs, lax.sign, lax.floor, lax.ceil, lax.exp, lax.expm1, lax.sin, lax.cos, lax.tan, lax.tanh]
    of_positives = [lax.sqrt, lax.rsqrt, lax.log, lax.log1p]
    binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.max, lax.min]
    return (
        [f(x) for f in unary] + [f(abs(x)) for f in of_positives] + [f(x, y) for f in binary],
        [abs(x) ** y, lax.clamp(-0.5, x, y), jnp.where(x < y, x, 1.0), lax.select(x[0, 0] > 0, x, y)],
    )


@program("n")
def float_corners(x):
    x = with_corners(x)
    rounded = [lax.round(x, method) for method in lax.RoundingMethod]
    reduced = [lax.reduce_precision(x, *bits) for bits in ((5, 10), (8, 7), (4, 23), (3, 1))]
    angles = jnp.arctan2(x[:, None], x)
    converted = [x.astype(dtype) for dtype in (bool, jnp.int32, jnp.uint8)]
    return rounded, reduced, angles, converted, lax.cbrt(x), lax.is_finite(x), 1 / lax.sign(x)


@program("int32[n]", "int32[n]")
def integers(x, y):
    y = y.at[0].set(0)
    shifts = [lax.shift_left, lax.shift_right_arithmetic, lax.shift_right_logical]
    narrow = (x * 37).astype(jnp.uint8)
    return (
        [lax.div(x, y), lax.rem(x, y), x // y, x % y, x // 3, x % -3, x[1] // y[0], x[1] % y[0], x[2] // -2],
        [x & y, x | y, x ^ y, ~x, abs(x), (x > 0) ^ (y > 0), ~(x > 0) | (y <= 0), lax.max(x > 0, y >= 0)],
        [f(x, y * 5) for f in shifts] + [f(narrow, narrow % 9) for f in shifts],
        [f(value) for f in (lax.population_count, lax.clz) for value in (x, narrow)],
    )


@program("b, n", "b, n")
def complex_numbers(x, y):
    z = lax.complex(x, y)
    return abs(z), z.real, z.imag, z.conj() * z, lax.exp(z), lax.sign(z), z == z, lax.convert_element_type(z, "float32")


@program("b, 2")
def bit_casts(x):
    cast = lax.bitcast_convert_type
    return cast(x, jnp.int32), cast(x, jnp.uint8), cast(x.astype(jnp.float16), jnp.int32)


@program("7", form="lower")
def special_functions(x):
    inside = jnp.tanh(x)
    return (
        [f(inside) for f in (lax.acos, lax.asin, lax.atanh, lax.erf_inv)],
        [f(x) for f in (lax.asinh, lax.atan, lax.cosh, lax.sinh, lax.erf, lax.square)],
        [f(abs(x) + 1) for f in (lax.acosh, lax.lgamma, lax.digamma)],
        [jnp.log(lax.erfc(abs(x) + 3)), lax.erfc(x), lax.nextafter(x, -x), lax.erf_inv(lax.sign(x)), lax.top_k(x, 2)],
    )


@program("3", form="lower")
def functions_without_kernels(x):
    return lax.bessel_i1e(x), lax.zeta(abs(x) + 2, abs(x)), lax.polygamma(jnp.ones(3), abs(x))


@program("b, n")
def composites(x):

    return lax.erf(x), lax.asinh(x), lax.top_k(x[:, :1], 1), lax.bessel_i1e(x)


@program("b, 4*d", "n + 1", "b", constraints=("n >= 3",))
def signature(tokens, table, scales):
    return tokens.reshape(tokens.shape[0], 4, -1) * scales[:, None, None], table[:-1]


@program("b + d, 2*d + 1", "b*d", form="generic")
def solved_in_turn(x, y):
    return x[:, ::2], y


@program("b, n")
def reshaping(x):
    grid = lax.broadcasted_iota(jnp.float32, x.shape, 0)
    spread = lax.broadcast_in_dim(x, (x.shape[1], 2, x.shape[0]), (2, 0))
    return x.T, x.ravel(), x[::-1], grid, spread, jnp.tile(x, (2, 1)), jnp.concatenate([x, x], 1), jnp.arange(x.size)


@program("3, 5", "int32[]")
def static_shapes(x, i):
    padded = lax.pad(x, 9.0, [(1, -1, 0), (-2, 3, 2)])
    blocks = [lax.dynamic_slice(x, (i, 9), (2, 3)), lax.dynamic_update_slice(x, -x[:2, :2], (i, i))]
    return x[1:, ::2], padded, blocks, jnp.eye(3), x.reshape(5, 3), lax.broadcast_in_dim(x, (5, 2, 3), (2, 0))


@program("n")
def floor_division(x):
    halved = x[::2]
    return halved[::2], jnp.pad(x, (0, -x.shape[0] % 4)), jnp.roll(x, -1)


@program("b, n + 2", "n", "int32[]")
def slices(x, row, start):
    taken = lax.dynamic_slice_in_dim(x, start, row.shape[0], 1)
    put = lax.dynamic_update_slice(x, row[None], (start, start))
    strided = lax.slice(x, (0, 1), x.shape, (1, 2))
    return (
        taken,
        put,
        strided,
        lax.slice(x, (0, 0), (1, 2)),
        lax.pad(x, 1.0, [(row.shape[0], 0, 1), (-1, 2, x.shape[0])]),
    )


@program("n, b", "int32[]")
def control_flow(x, index):
    def step(total, row):
        return total + row, total * row

    grown = lax.while_loop(lambda x: abs(x).sum() < 100, lambda x: 2 * x, x)
    chosen = lax.switch(index, [jnp.sin, jnp.cos, jnp.abs, jnp.exp], x)
    counted = lax.fori_loop(0, x.shape[0], lambda i, x: x + i, x)
    return lax.scan(step, x[0], x), grown, chosen, counted, lax.optimization_barrier((x, index))


@program("b, n")
def sharded(x):
    sharding = NamedSharding(Mesh(jax.devices()[:1], ("rows",)), PartitionSpec("rows"))
    return lax.with_sharding_constraint(x, sharding) + 1


@program("n", platforms=("cpu", "cuda"))
def two_platforms(x):
    return lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos)


@program("b, 2*n")
def random_numbers(x):
    key = jax.random.key(7)
    return x + jax.random.normal(key, x.shape), jax.random.bits(key, x.shape)


@program("n")
def random_bits(x):
    state = jnp.arange(4, dtype=jnp.uint32)
    return lax.rng_bit_generator(state, (2, 3)), lax.rng_bit_generator(state, x.shape)


@program("n", marks=("random",))
def stateful_random_numbers(x):
    return lax.rng_uniform(x[0], x[0] + 1, (2, 3)), lax.rng_uniform(0, 5, (4,))


@program("b, n, n", "b, n, d")
def decompositions(a, x):
    u, values, vh = jnp.linalg.svd(x, full_matrices=False)
    singular = [u * values[:, None] @ vh, jnp.linalg.svd(x)[1], jnp.linalg.svd(x, compute_uv=False)]
    return singular, jnp.linalg.solve(a + 4 * jnp.eye(a.shape[1]), x), lax.linalg.lu(a), lax.linalg.lu(x.mT)


@program("b, n, 2", "3, 2, 4", "4, 5", form="generic")
def network(x, kernel, weight):
    features = lax.conv_general_dilated(x, kernel, (2,), "SAME", dimension_numbers=("NWC", "WIO", "NWC"))
    return jax.nn.softmax(features @ weight), features.argmax(1)


PROGRAMS["network_in_custom_form"] = PROGRAMS["network"]._replace(form="export")


@program("2, 3")
def own_composite(x):
    return lax.composite(lambda x: 2 * x, "example.double")(x)
