"""Generate, compile and launch a CUDA kernel from the body of a loop."""

import functools
import textwrap
from collections.abc import Mapping
from typing import Any

import cupy
import numpy as np

from symshape.lowering.kernels.arrays import Array

CUDA_TYPES = {
    "bool": "bool",
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long long",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned int",
    "uint64": "unsigned long long",
    "float16": "__half",
    "bfloat16": "__nv_bfloat16",
    "float32": "float",
    "float64": "double",
    "complex64": "complex<float>",
    "complex128": "complex<double>",
}
_CUDA_HEADERS = {
    "float16": "cuda_fp16.h",
    "bfloat16": "cuda_bf16.h",
    "complex64": "cupy/complex.cuh",
    "complex128": "cupy/complex.cuh",
}
_CUDA_BLOCK_THREADS = 256
_CUDA_MAX_BLOCKS = 1 << 16  # enough to fill any device; the loop covers the rest
_CUDA_LOOP = """\
{includes}
extern "C" __global__ void {name}({parameters}) {{
    const long long grid_threads = (long long)gridDim.x * blockDim.x;
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += grid_threads) {{
{body}
    }}
}}
"""


def cuda_type(dtype: Any) -> str:
    name = np.dtype(dtype).name
    if name not in CUDA_TYPES:
        raise TypeError(f"CUDA kernels do not support the dtype {name}")
    return CUDA_TYPES[name]


@functools.cache
def _compiled_loop(name: str, body: str, parameters: tuple[tuple[str, Any, str], ...]) -> Any:
    """Each parameter is a name, a dtype, and a declaration with `{}` in place of the C type."""
    headers = {_CUDA_HEADERS[dtype.name] for _, dtype, _ in parameters if dtype.name in _CUDA_HEADERS}
    source = _CUDA_LOOP.format(
        includes="".join(f"#include <{header}>\n" for header in sorted(headers)),
        name=name,
        parameters=", ".join(f"{form.format(cuda_type(dtype))} {label}" for label, dtype, form in parameters),
        body=textwrap.indent(textwrap.dedent(body).strip(), " " * 8),
    )
    # A fused multiply-add rounds once where NumPy rounds twice, which a later floor or comparison would show.
    return cupy.RawKernel(source, name, options=("--fmad=false",))


def launch_loop(
    name: str, body: str, count: int, *, reads: Mapping[str, Array], writes: Mapping[str, Array], **sizes: int
) -> None:
    """Run the C++ statements `body` for every `i` below `count`, in any order, without waiting for the device.

    `body` sees each array as a flat pointer and each size as a 64-bit integer, under their names here.
    The arrays in `writes` must be C-contiguous. A kernel is compiled once for each combination of dtypes.
    """
    if count == 0:
        return
    sizes = {**sizes, "count": count}
    parameters = (
        *((label, array.dtype, "const {}*") for label, array in reads.items()),
        *((label, array.dtype, "{}*") for label, array in writes.items()),
        *((label, np.dtype(np.int64), "const {}") for label in sizes),
    )
    arguments = (*map(cupy.ascontiguousarray, reads.values()), *writes.values(), *map(np.int64, sizes.values()))
    blocks = min(-(-count // _CUDA_BLOCK_THREADS), _CUDA_MAX_BLOCKS)
    _compiled_loop(name, body, parameters)((blocks,), (_CUDA_BLOCK_THREADS,), arguments)
