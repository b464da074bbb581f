"""Kernels that draw random numbers. They draw on the host, so that a seed gives the same ones on every target."""

from __future__ import annotations

import numpy as np

from symshape.lowering.kernels.arrays import Array, Host, xp


def _generator(seed: float | None) -> np.random.Generator:
    return np.random.default_rng(None if seed is None else np.float64(seed).view(np.uint64).item())


def random_normal(
    shape: Host, *, dtype: str = "float32", mean: float = 0, scale: float = 1, seed: float | None = None
) -> Array:
    return xp.asarray(_generator(seed).standard_normal(tuple(shape.flat)) * scale + mean).astype(dtype)


def random_uniform(
    shape: Host, *, dtype: str = "float32", low: float = 0, high: float = 1, seed: float | None = None
) -> Array:
    return xp.asarray(_generator(seed).random(tuple(shape.flat)) * (high - low) + low).astype(dtype)


def random_normal_like(
    x: Array, *, dtype: str | None = None, mean: float = 0, scale: float = 1, seed: float | None = None
) -> Array:
    return random_normal(np.array(x.shape), dtype=dtype or x.dtype.name, mean=mean, scale=scale, seed=seed)


def random_uniform_like(
    x: Array, *, dtype: str | None = None, low: float = 0, high: float = 1, seed: float | None = None
) -> Array:
    return random_uniform(np.array(x.shape), dtype=dtype or x.dtype.name, low=low, high=high, seed=seed)


def bernoulli(chances: Array, *, dtype: str | None = None, seed: float | None = None) -> Array:
    draws = random_uniform_like(chances, dtype="float64", seed=seed)
    return xp.asarray(draws < chances.astype(np.float64)).astype(dtype or chances.dtype)


def multinomial(logits: Host, *, samples: int = 1, dtype: str = "int32", seed: float | None = None) -> Array:
    generator, drawn = _generator(seed), np.empty((len(logits), samples), dtype)
    for classes, row in zip(drawn, logits.astype(np.float64), strict=True):
        odds = np.exp(row - row.max())
        classes[:] = generator.choice(len(row), samples, p=odds / odds.sum())
    return xp.asarray(drawn)
