"""The error function and GELU, each as one CUDA kernel."""

import numpy as np

from symshape.lowering.cuda.fused import launch_fused
from symshape.lowering.cuda.launch import launch_loop
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.precision import in_working_precision

# Without the floor, -inf would meet a factor of 0.
_GELU_CHAIN = """
    using T = decltype(+x0);
    const T x = x0 < T(-10) ? T(-10) : x0;
    out[i] = T(0.5) * x * (1 + {});
"""
_EXACT_GATE = "erf(x * T(0.7071067811865476))"
_APPROXIMATE_GATE = "tanh(T(0.7978845608028654) * x * (1 + T(0.044715) * x * x))"


def gelu(x: Array, *, approximate: bool = False) -> Array:
    values = x.astype(np.float64) if x.dtype.kind in "iu" else in_working_precision(x)
    chain = _GELU_CHAIN.format(_APPROXIMATE_GATE if approximate else _EXACT_GATE)
    return launch_fused(chain, (values,), values.dtype).astype(x.dtype, copy=False)


def _erf_block(x: Array, out: Array, first: Array, second: Array) -> None:
    launch_loop("error_function", "out[i] = erf(x[i]);", x.size, reads={"x": x}, writes={"out": out})
