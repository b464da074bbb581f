"""Compile CUDA source for a GPU that need not be there."""

import functools
from pathlib import Path

import cupy
from cuda.pathfinder import find_nvidia_header_directory
from cupy.cuda import nvrtc


@functools.cache
def compile_for_sm90(source, options=()):
    """The cubin of `source`, which sees the headers that a `RawKernel` sees. A failure carries the compiler's log."""
    bundled = Path(cupy.__file__).parent / "_core" / "include"
    cccl = [bundled / "cupy" / "_cccl" / part for part in ("cub", "thrust", "libcudacxx")]
    includes = [f"-I{folder}" for folder in (*cccl, bundled, find_nvidia_header_directory("cudart"))]
    program = nvrtc.createProgram(source, "kernel.cu", [], [])
    try:
        nvrtc.compileProgram(program, ["-arch=sm_90", "--std=c++17", "-ftz=true", *options, *includes])
        return nvrtc.getCUBIN(program)
    except nvrtc.NVRTCError as error:
        raise RuntimeError(f"NVRTC cannot compile:\n{nvrtc.getProgramLog(program)}\n{source}") from error
    finally:
        nvrtc.destroyProgram(program)
