import runpy
from math import sqrt

import numpy as np
import pytest

import symshape
from symshape.errors import UnsupportedError
from symshape.ir import REGISTRY, Context, Tensor
from tests.lowering.programs import assert_same, compiled, floats

OFFSET = 9.0


@pytest.fixture
def scaled():
    @symshape.op
    def run_starts(cx: Context, x: Tensor, *, factor: float = 2.0) -> Tensor:  # named like one of our own helpers
        return x.like()

    yield run_starts
    del REGISTRY["run_starts"]


def compile_scaled(**options):
    return compiled("%x: float32[N]", "%y = sym.run_starts %x {factor = 3.0}", "sym.return %y", **options)


def require(x):
    return np.abs(x) + sqrt(OFFSET)


def test_a_kernel_is_copied_with_all_that_it_uses(scaled, tmp_path):
    sign = -1

    @scaled.kernel()
    def kernel(x: np.ndarray, *, factor: float = OFFSET) -> np.ndarray:
        return sign * factor * require(x)

    compile_scaled().write(tmp_path / "model.py")
    assert_same(runpy.run_path(str(tmp_path / "model.py"))["main"](floats(4)), [-3 * (np.abs(floats(4)) + 3)])


def test_a_kernel_that_cannot_be_copied_runs_in_memory_only(scaled, tmp_path):
    table = np.float32([10])
    scaled.kernel()(lambda x, factor: x * factor + table)
    assert_same(compile_scaled()(floats(4)), [3 * floats(4) + table])
    with pytest.raises(UnsupportedError, match="run_starts_kernel cannot be copied"):
        compile_scaled().write(tmp_path / "model.py")


def test_an_op_without_a_kernel_for_the_target_is_refused(scaled):
    scaled.kernel("numpy")(np.negative)
    with pytest.raises(UnsupportedError, match="the cupy target has no kernel for: run_starts"):
        compile_scaled(target="cupy")
