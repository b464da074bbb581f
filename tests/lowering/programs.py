"""Programs from text, compiled and run on any target."""

import numpy as np
import pytest

import symshape
from symshape.ir.syntax.program import parse_program
from tests.lowering.cuda.devices import DEVICES, cupy_on

on_every_target = pytest.mark.parametrize("target", ["numpy", *DEVICES])


def program(inputs, *lines, more=""):
    return parse_program("\n".join([f"sym.func @main({inputs}) {{", *lines, "}", more]), "test.mlir")


def compiled(inputs, *lines, more="", **options):
    return symshape.compile(program(inputs, *lines, more=more), **options)


def main_of(lowered):
    """The source of the emitted function alone."""
    return lowered.source[lowered.source.index("\ndef main(") :]


def floats(*shape, dtype=np.float32):
    """An array that nobody may write to."""
    array = np.asarray(np.random.default_rng(shape).standard_normal(shape), dtype)
    array.flags.writeable = False
    return array


def run(target, source, *arrays, **options):
    """Take and give NumPy arrays. On a device, every result must be there until then."""
    if target == "numpy":
        return symshape.compile(source, **options)(*arrays)
    with cupy_on(target) as cupy:
        results = symshape.compile(source, "cupy", **options)(*map(cupy.asarray, arrays))
        return tuple(result.get() for result in results)


def assert_same(results, expected, rtol=1e-5):
    for result, wanted in zip(results, expected, strict=True):
        assert isinstance(result, np.ndarray)
        np.testing.assert_allclose(result, wanted, rtol=rtol, atol=1e-6, strict=True)
