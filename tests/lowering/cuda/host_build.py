"""Build a barrier-free CUDA kernel with g++ and run its threads in turn. That checks its arithmetic, but no race."""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

HOST_HEADERS = Path(__file__).with_name("host_headers")


@functools.cache
def _build(source, name):
    unit = f'#include "host_cuda.h"\n{source}\nHOST_LAUNCHER({name})\n'
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernel.so")
        command = ["g++", "-std=c++17", "-fwrapv", "-shared", "-fPIC", f"-I{HOST_HEADERS}", "-o", library, "-xc++", "-"]
        built = subprocess.run(command, input=unit, capture_output=True, text=True)
        if built.returncode:
            raise RuntimeError(f"g++ cannot build the kernel {name}:\n{built.stderr}\n{source}")
        return ctypes.CDLL(str(library))


def run_on_host(source, name, blocks, threads, arguments):
    """Each argument is given as its bytes, as CUDA takes it."""
    pointers = (ctypes.c_char_p * len(arguments))(*arguments)
    sizes = (ctypes.c_size_t * len(arguments))(*map(len, arguments))
    if not _build(source, name).host_launch(blocks, threads, len(arguments), pointers, sizes):
        raise TypeError(f"the number or sizes of the arguments do not match the parameters of the kernel {name}")
