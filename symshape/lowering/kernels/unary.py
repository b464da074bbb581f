"""Ops on each element of one tensor."""

from typing import Any

import numpy as np

from symshape.lowering.kernels.arrays import Array, Fresh, also_takes, xp
from symshape.lowering.kernels.precision import in_working_precision


def _map_unary(function: Any, x: Array) -> Fresh:
    return xp.asarray(function(in_working_precision(x)), dtype=x.dtype)


def _rounded(function: Any, x: Array) -> Fresh:
    return x.copy() if x.dtype.kind in "iu" else _map_unary(function, x)


def floor(x: Array) -> Fresh:
    return _rounded(xp.floor, x)


def ceil(x: Array) -> Fresh:
    return _rounded(xp.ceil, x)


def round_(x: Array) -> Fresh:
    return _rounded(xp.rint, x)


def neg(x: Array) -> Fresh:
    return _map_unary(xp.negative, x)


def abs_(x: Array) -> Fresh:
    return _map_unary(xp.abs, x)


def sign(x: Array) -> Fresh:
    return _map_unary(xp.sign, x)


def square(x: Array) -> Fresh:
    return _map_unary(xp.square, x)


def sqrt(x: Array) -> Fresh:
    return _map_unary(xp.sqrt, x)


def reciprocal(x: Array) -> Fresh:
    return _map_unary(xp.reciprocal, x)


def exp(x: Array) -> Fresh:
    return _map_unary(xp.exp, x)


def log(x: Array) -> Fresh:
    return _map_unary(xp.log, x)


def expm1(x: Array) -> Fresh:
    return _map_unary(xp.expm1, x)


def log1p(x: Array) -> Fresh:
    return _map_unary(xp.log1p, x)


def sin(x: Array) -> Fresh:
    return _map_unary(xp.sin, x)


def cos(x: Array) -> Fresh:
    return _map_unary(xp.cos, x)


def tan(x: Array) -> Fresh:
    return _map_unary(xp.tan, x)


def sinh(x: Array) -> Fresh:
    return _map_unary(xp.sinh, x)


def cosh(x: Array) -> Fresh:
    return _map_unary(xp.cosh, x)


def tanh(x: Array) -> Fresh:
    return _map_unary(xp.tanh, x)


def asin(x: Array) -> Fresh:
    return _map_unary(xp.arcsin, x)


def acos(x: Array) -> Fresh:
    return _map_unary(xp.arccos, x)


def atan(x: Array) -> Fresh:
    return _map_unary(xp.arctan, x)


def asinh(x: Array) -> Fresh:
    return _map_unary(xp.arcsinh, x)


def acosh(x: Array) -> Fresh:
    return _map_unary(xp.arccosh, x)


def atanh(x: Array) -> Fresh:
    return _map_unary(xp.arctanh, x)


def logical_not(x: Array) -> Fresh:
    return _map_unary(xp.logical_not, x)


def bitwise_not(x: Array) -> Fresh:
    return _map_unary(xp.invert, x)


def relu(x: Array) -> Fresh:
    return _map_unary(lambda values: xp.maximum(values, 0), x)


def rsqrt(x: Array) -> Fresh:
    return _map_unary(lambda values: 1 / xp.sqrt(values), x)


def sigmoid(x: Array) -> Fresh:
    return _map_unary(lambda values: 1 / (1 + xp.exp(-values)), x)


@also_takes("float")
def isnan(x: Array) -> Fresh:
    return xp.asarray(xp.isnan(in_working_precision(x)))


@also_takes("float")
def isinf(x: Array, *, negative: bool = True, positive: bool = True) -> Fresh:
    values = in_working_precision(x)
    return xp.asarray(((values == np.inf) & bool(positive)) | ((values == -np.inf) & bool(negative)))
