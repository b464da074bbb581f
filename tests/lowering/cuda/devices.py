"""Where CuPy code can run in a test: on the stand-in, or on a real device. Each skips when it is not to be had."""

import contextlib
import importlib
import shutil
import sys

import pytest

INSTALL_HINT = "install the cuda-test extra"
DEVICES = ["stand-in", pytest.param("gpu", marks=pytest.mark.gpu)]


def stand_in_module():
    """The module `tests.lowering.cuda.stand_in`."""
    cupy = pytest.importorskip("cupy", reason=f"CuPy is missing: {INSTALL_HINT}")
    if shutil.which("g++") is None:
        pytest.skip("g++ is missing, and builds the CUDA kernels for the CPU")
    if "tests.lowering.cuda.stand_in" not in sys.modules:
        try:
            cupy.cuda.nvrtc.getVersion()
        except (ImportError, RuntimeError):
            pytest.skip(f"NVRTC is missing: {INSTALL_HINT}")
    return importlib.import_module("tests.lowering.cuda.stand_in")


def cupy_on(device):
    """A context in which `import cupy` gives the CuPy for one of `DEVICES`; it yields that module."""
    if device == "stand-in":
        return stand_in_module().installed()
    cupy = pytest.importorskip("cupy", reason="CuPy is missing: install the cupy extra")
    try:
        cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        pytest.skip(f"no CUDA device: {error}")
    return contextlib.nullcontext(cupy)
