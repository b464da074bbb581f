"""Running a chain of elementwise steps as one CUDA kernel."""

import functools
import textwrap
from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from symshape.lowering.cuda.launch import launch_loop
from symshape.lowering.kernels.arrays import Array


def launch_fused(chain: str, operands: Sequence[Array], dtype: Any) -> Array:
    """`chain` has C++ statements that compute `out[i]` from the operands' elements `x0`, `x1` and so on."""
    out: Array = cupy.empty(np.broadcast_shapes(*(x.shape for x in operands)), dtype=dtype)
    shapes = [(1,) * (out.ndim - x.ndim) + x.shape for x in operands]
    axes = tuple(None if s == out.shape else tuple(a for a, size in enumerate(s) if size != 1) for s in shapes)
    reads = {f"in{position}": x for position, x in enumerate(operands)}
    sizes = {f"size{axis}": size for axis, size in enumerate(out.shape)}
    launch_loop("fused", _fused_loop(chain, axes, out.ndim), out.size, reads=reads, writes={"out": out}, **sizes)
    return out


@functools.cache
def _fused_loop(chain: str, varying_axes: tuple[tuple[int, ...] | None, ...], rank: int) -> str:
    """An operand that broadcasts is read by the axes along which it varies. None stands for all of them."""
    lines = []
    for axis in sorted({axis for axes in varying_axes for axis in axes or ()}):
        divisions = "".join(f" / size{later}" for later in range(axis + 1, rank))
        lines.append(f"const long long at{axis} = i{divisions} % size{axis};")
    for position, axes in enumerate(varying_axes):
        index = "i" if axes is None else "0"
        for axis in axes or ():
            index = f"at{axis}" if index == "0" else f"({index}) * size{axis} + at{axis}"
        lines.append(f"const auto x{position} = in{position}[{index}];")
    return "\n".join([*lines, textwrap.dedent(chain).strip()])
