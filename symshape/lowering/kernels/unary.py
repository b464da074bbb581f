"""Ops on each element of one tensor."""

from typing import Any

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.codegen.pointwise import on_bools, on_floats, on_numbers
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision


def _map_unary(function: Any, x: Array) -> Array:
    return xp.asarray(function(in_working_precision(x)), dtype=x.dtype)


def _rounded(function: Any, x: Array) -> Array:
    return x.copy() if x.dtype.kind in "iu" else _map_unary(function, x)


@implements("floor", fresh=True, pointwise=on_floats("floor({0})", "floor"))
def floor(x: Array) -> Array:
    return _rounded(xp.floor, x)


@implements("ceil", fresh=True, pointwise=on_floats("ceil({0})", "ceil"))
def ceil(x: Array) -> Array:
    return _rounded(xp.ceil, x)


@implements("round", fresh=True, pointwise=on_floats("rint({0})", "rint"))
def round_(x: Array) -> Array:
    return _rounded(xp.rint, x)


@implements("neg", fresh=True, pointwise=on_numbers("-({0})", "negative"))
def neg(x: Array) -> Array:
    return _map_unary(xp.negative, x)


@implements("abs", fresh=True, pointwise=on_floats("fabs({0})", "abs"))
def abs_(x: Array) -> Array:
    return _map_unary(xp.abs, x)


@implements("sign", fresh=True)
def sign(x: Array) -> Array:
    return _map_unary(xp.sign, x)


@implements("square", fresh=True, pointwise=on_numbers("{0} * {0}", "square"))
def square(x: Array) -> Array:
    return _map_unary(xp.square, x)


@implements("sqrt", fresh=True, pointwise=on_floats("sqrt({0})", "sqrt"))
def sqrt(x: Array) -> Array:
    return _map_unary(xp.sqrt, x)


@implements("reciprocal", fresh=True, pointwise=on_floats("1 / {0}", "reciprocal"))
def reciprocal(x: Array) -> Array:
    return _map_unary(xp.reciprocal, x)


@implements("exp", fresh=True, pointwise=on_floats("exp({0})", "exp"))
def exp(x: Array) -> Array:
    return _map_unary(xp.exp, x)


@implements("log", fresh=True, pointwise=on_floats("log({0})", "log"))
def log(x: Array) -> Array:
    return _map_unary(xp.log, x)


@implements("expm1", fresh=True, pointwise=on_floats("expm1({0})", "expm1"))
def expm1(x: Array) -> Array:
    return _map_unary(xp.expm1, x)


@implements("log1p", fresh=True, pointwise=on_floats("log1p({0})", "log1p"))
def log1p(x: Array) -> Array:
    return _map_unary(xp.log1p, x)


@implements("sin", fresh=True, pointwise=on_floats("sin({0})", "sin"))
def sin(x: Array) -> Array:
    return _map_unary(xp.sin, x)


@implements("cos", fresh=True, pointwise=on_floats("cos({0})", "cos"))
def cos(x: Array) -> Array:
    return _map_unary(xp.cos, x)


@implements("tan", fresh=True, pointwise=on_floats("tan({0})", "tan"))
def tan(x: Array) -> Array:
    return _map_unary(xp.tan, x)


@implements("sinh", fresh=True)
def sinh(x: Array) -> Array:
    return _map_unary(xp.sinh, x)


@implements("cosh", fresh=True)
def cosh(x: Array) -> Array:
    return _map_unary(xp.cosh, x)


@implements("tanh", fresh=True, pointwise=on_floats("tanh({0})", "tanh"))
def tanh(x: Array) -> Array:
    return _map_unary(xp.tanh, x)


@implements("asin", fresh=True)
def asin(x: Array) -> Array:
    return _map_unary(xp.arcsin, x)


@implements("acos", fresh=True)
def acos(x: Array) -> Array:
    return _map_unary(xp.arccos, x)


@implements("atan", fresh=True)
def atan(x: Array) -> Array:
    return _map_unary(xp.arctan, x)


@implements("asinh", fresh=True)
def asinh(x: Array) -> Array:
    return _map_unary(xp.arcsinh, x)


@implements("acosh", fresh=True)
def acosh(x: Array) -> Array:
    return _map_unary(xp.arccosh, x)


@implements("atanh", fresh=True)
def atanh(x: Array) -> Array:
    return _map_unary(xp.arctanh, x)


@implements("logical_not", fresh=True, pointwise=on_bools("!({0})", "logical_not"))
def logical_not(x: Array) -> Array:
    return _map_unary(xp.logical_not, x)


@implements("bitwise_not", fresh=True)
def bitwise_not(x: Array) -> Array:
    return _map_unary(xp.invert, x)


@implements("relu", fresh=True, pointwise=on_numbers("{0} < 0 ? 0 : {0}", ("maximum", 0)))
def relu(x: Array) -> Array:
    return _map_unary(lambda values: xp.maximum(values, 0), x)


@implements("rsqrt", fresh=True, pointwise=on_floats("1 / sqrt({0})", "sqrt", "reciprocal"))
def rsqrt(x: Array) -> Array:
    return _map_unary(lambda values: 1 / xp.sqrt(values), x)


@implements(
    "sigmoid", fresh=True, pointwise=on_floats("1 / (1 + exp(-{0}))", "negative", "exp", ("add", 1), "reciprocal")
)
def sigmoid(x: Array) -> Array:
    return _map_unary(lambda values: 1 / (1 + xp.exp(-values)), x)


@implements("isnan", fresh=True, extra_dtypes=["float"], pointwise=on_floats("{0} != {0}", "isnan"))
def isnan(x: Array) -> Array:
    return xp.asarray(xp.isnan(in_working_precision(x)))


@implements("isinf", fresh=True, extra_dtypes=["float"])
def isinf(x: Array, *, negative: bool = True, positive: bool = True) -> Array:
    values = in_working_precision(x)
    return xp.asarray(((values == np.inf) & bool(positive)) | ((values == -np.inf) & bool(negative)))
