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


def hide(name):
    """Declare a user's op under a built-in one's name."""

    @symshape.op(name=name)
    def rule(cx: Context, x: Tensor) -> Tensor:
        return x.like()

    return rule


@pytest.mark.parametrize("name", ["neg", "transpose", "identity", "cast", "demand", "softmax", "unknown_op"])
def test_an_op_gets_nothing_of_the_built_in_one_that_it_hides(own_registries, name):
    own = hide(name)
    lines = "%x: float32[N]", f"%y = sym.{name} %x", "sym.return %y"
    with pytest.raises(UnsupportedError, match=f"no kernel for: {name}$"):
        compiled(*lines)
    own.kernel()(np.cos)
    assert_same(compiled(*lines)(floats(4)), [np.cos(floats(4))])


@pytest.mark.parametrize(("erf", "is_gelu"), [("sym.erf", False), ("sym.builtin.erf", True)])
def test_hidden_ops_keep_their_lowering(own_registries, erf, is_gelu):
    hide("erf").kernel()(np.cos)
    hide("constant")
    numbers = {"root": sqrt(2), "one": 1.0, "half": 0.5}
    lowered = compiled(
        "%x: float32[N]",
        *(f"%{name} = sym.builtin.constant {{value = array(float32[], [{n}])}}" for name, n in numbers.items()),
        f"%scaled = sym.div %x, %root %erf = {erf} %scaled %gate = sym.add %erf, %one",
        "%part = sym.mul %x, %gate %y = sym.mul %part, %half",
        "sym.return %y",
    )
    assert ("gelu(x)" in lowered.source) == is_gelu
