"""Kernels that draw random numbers. They draw on the host, so that a seed gives the same ones on every target."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp


def seeded_generator(seed: float) -> Generator:
    return np.random.default_rng(np.float64(seed).view(np.uint64).item())


@implements("random_normal", host=["shape"], seed="seed")
def random_normal(
    shape: Array, *, dtype: str = "float32", mean: float = 0, scale: float = 1, seed: Generator | None = None
) -> Array:
    return xp.asarray(np.random.default_rng(seed).standard_normal(tuple(shape.flat)) * scale + mean).astype(dtype)


@implements("random_uniform", host=["shape"], seed="seed")
def random_uniform(
    shape: Array, *, dtype: str = "float32", low: float = 0, high: float = 1, seed: Generator | None = None
) -> Array:
    return xp.asarray(np.random.default_rng(seed).random(tuple(shape.flat)) * (high - low) + low).astype(dtype)


@implements("random_normal_like", seed="seed")
def random_normal_like(
    x: Array, *, dtype: str | None = None, mean: float = 0, scale: float = 1, seed: Generator | None = None
) -> Array:
    return random_normal(np.array(x.shape), dtype=dtype or x.dtype.name, mean=mean, scale=scale, seed=seed)


@implements("random_uniform_like", seed="seed")
def random_uniform_like(
    x: Array, *, dtype: str | None = None, low: float = 0, high: float = 1, seed: Generator | None = None
) -> Array:
    return random_uniform(np.array(x.shape), dtype=dtype or x.dtype.name, low=low, high=high, seed=seed)


@implements("bernoulli", seed="seed")
def bernoulli(chances: Array, *, dtype: str | None = None, seed: Generator | None = None) -> Array:
    draws = random_uniform_like(chances, dtype="float64", seed=seed)
    return xp.asarray(draws < chances.astype(np.float64)).astype(dtype or chances.dtype)


@implements("multinomial", host=["logits"], seed="seed")
def multinomial(logits: Array, *, samples: int = 1, dtype: str = "int32", seed: Generator | None = None) -> Array:
    generator = np.random.default_rng(seed)
    drawn = np.empty((len(logits), samples), dtype)
    for classes, row in zip(drawn, logits.astype(np.float64), strict=True):
        odds = np.exp(row - row.max())
        classes[:] = generator.choice(len(row), samples, p=odds / odds.sum())
    return xp.asarray(drawn)
