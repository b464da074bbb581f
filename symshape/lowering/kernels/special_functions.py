"""Kernels of the gamma function's kin. Each steps its argument up to where an asymptotic series converges."""

from __future__ import annotations

import math

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp

_EVEN_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730}
_GAMMA_STEPS = 12


@implements("lgamma", fresh=True)
def lgamma(x: Array) -> Array:
    wide = x.astype(np.float64)
    z = xp.where(wide < 0, 1 - wide, wide)
    far = z + _GAMMA_STEPS
    total = (far - 0.5) * xp.log(far) - far + math.log(2 * math.pi) / 2
    for k, bernoulli in _EVEN_BERNOULLI.items():
        total = total + bernoulli / (k * (k - 1)) * far ** (1.0 - k)
    for step in range(_GAMMA_STEPS):
        total = total - xp.log(z + step)
    reflected = xp.log(math.pi / xp.abs(xp.sin(math.pi * (wide - xp.rint(wide))))) - total
    return xp.where(xp.isinf(wide), math.inf, xp.where(wide < 0, reflected, total)).astype(x.dtype)


@implements("polygamma", fresh=True)
def polygamma(x: Array, *, order: int = 0) -> Array:
    wide = x.astype(np.float64)
    z = xp.where(wide < 0, 1 - wide, wide)
    far = z + (_GAMMA_STEPS + order)
    factorial = float(math.factorial(order))
    total = factorial / order * far ** float(-order) if order else -xp.log(far)
    total = total + factorial / 2 * far ** (-1.0 - order)
    for k, bernoulli in _EVEN_BERNOULLI.items():
        total = total + bernoulli * (math.factorial(k + order - 1) / math.factorial(k)) * far ** float(-k - order)
    for step in range(_GAMMA_STEPS + order):
        total = total + factorial * (z + step) ** (-1.0 - order)
    reflected = -total - math.pi ** (order + 1) * _cotangent_derivative(math.pi * (wide - xp.rint(wide)), order)
    return xp.asarray(xp.where(wide < 0, reflected, total if order % 2 else -total), dtype=x.dtype)


def _cotangent_derivative(angle: Array, order: int) -> Array:
    """Each derivative is a polynomial in the cotangent c, as c' = -1 - c**2."""
    coefficients = np.array([1.0, 0.0])
    for _ in range(order):
        coefficients = np.polymul(np.polyder(coefficients), [-1.0, 0.0, -1.0])
    cotangent = 1 / xp.tan(angle)
    total = xp.zeros_like(angle)
    for coefficient in coefficients.tolist():
        total = total * cotangent + coefficient
    return total


@implements("bessel_i0", fresh=True)
def bessel_i0(x: Array) -> Array:
    return xp.asarray(xp.i0(x.astype(np.float64))).astype(x.dtype)


@implements("nextafter", fresh=True)
def nextafter(x: Array, toward: Array) -> Array:
    return xp.asarray(xp.nextafter(x, toward))
