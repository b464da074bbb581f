"""The Kronecker product as one CUDA kernel, with a thread for each value of the result."""

import cupy
import numpy as np

from symshape.lowering.cuda.launch import launch_loop
from symshape.lowering.kernels.arrays import Array
from symshape.lowering.kernels.kron import kron_operands, kron_shape


def _kron_loop(rank: int) -> str:
    """Peel `i` apart from its last axis to its first, each axis giving a digit of `y` and then one of `x`."""
    lines = ["long long rest = i, x_at = 0, y_at = 0, x_step = 1, y_step = 1;"]
    for axis in reversed(range(rank)):
        for operand in "yx":
            size = f"{operand}_size{axis}"
            lines.append(f"{operand}_at += rest % {size} * {operand}_step; {operand}_step *= {size}; rest /= {size};")
    return "\n".join([*lines, "out[i] = x[x_at] * y[y_at];"])


def kron(x: Array, y: Array) -> Array:
    out: Array = cupy.empty(kron_shape(x, y), dtype=np.result_type(x.dtype, y.dtype))
    x, y = kron_operands(x.astype(out.dtype, copy=False), y.astype(out.dtype, copy=False))
    reads = {"x": x, "y": y}
    sizes = {f"{name}_size{axis}": size for name, array in reads.items() for axis, size in enumerate(array.shape)}
    launch_loop("kron", _kron_loop(x.ndim), out.size, reads=reads, writes={"out": out}, **sizes)
    return out
