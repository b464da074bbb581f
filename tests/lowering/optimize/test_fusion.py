"""Fusion and buffer reuse, held against the same program run op by op."""

import random
import tracemalloc

import numpy as np
import pytest

import symshape
from symshape import ops
from tests.lowering.cuda.devices import DEVICES
from tests.lowering.kernels.targets import POINTWISE, linked_for_cupy
from tests.lowering.programs import assert_same, compiled, floats, main_of, program, run

STEPS = [
    "sym.add {}, {}",
    "sym.sub {}, {}",
    "sym.mul {}, %row",
    "sym.maximum {}, %column",
    "sym.mul %half, {}",
    "sym.add {}, %weight",
    "sym.clip {}, %row, %half",
    "sym.clip %half, {}, {}",
    "sym.tanh {}",
    "sym.sigmoid {}",
    "sym.neg {}",
    "sym.transpose {}",
    "sym.flip {} {{axes = [0]}}",
    "sym.identity {}",
    "sym.softmax {}",
    "sym.expand %row, %shape",
    "sym.if %c {{ sym.yield {} }} else {{ %inner# = sym.abs {} sym.yield %inner# }}",
    "sym.loop %two, %c, {} (%i#, %now#) {{ %t# = sym.tanh %now# %u# = sym.add %t#, {} sym.yield %c, %u# }}",
]


def random_program(seed):
    rng, values, lines = random.Random(seed), ["%x", "%weight"], []
    for number in range(rng.randint(3, 14)):
        operands = [rng.choice(values[-3:] if rng.random() < 0.7 else values) for _ in range(2)]
        lines.append(f"%v{number} = {rng.choice(STEPS).format(*operands).replace('#', str(number))}")
        values.append(f"%v{number}")
    return program(
        "%x: float32[5, 5], %row: float32[5], %column: float32[5, 1], %c: bool[]",
        f"%weight = sym.constant {{value = array(float32[5, 5], {floats(25).tolist()})}}",
        "%half = sym.constant {value = array(float32[], [0.5])}",
        "%two = sym.sizes {value = 2}",
        "%shape = sym.shape_of %x",
        *lines,
        f"sym.return {values[-1]}, {rng.choice(values)}",
    )


@pytest.mark.parametrize("seed", range(80))
def test_random_programs_give_what_their_ops_give_one_by_one(seed):
    analysis = symshape.infer(random_program(seed))
    optimised, plain = symshape.compile(analysis), symshape.compile(analysis, check_shapes=True)
    for taken in (True, False):
        arguments = floats(5, 5), floats(5), floats(5, 1), taken
        results = optimised(*arguments)
        assert_same(results, plain(*arguments))
        for result in results:
            if not np.shares_memory(result, arguments[0]):
                result[...] = np.nan  # which must reach no weight, and so no later call


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (70_001, 3), (3, 70_001), (300, 301)])
def test_blocks_cover_operands_that_broadcast(shape):
    source = symshape.trace(
        lambda x, y: ops.less(ops.sigmoid(ops.mul(x, y)), ops.abs(x)), x="float32[N, 1]", y="float32[M]"
    )
    x, y = floats(shape[0], 1), floats(shape[1])
    assert_same(symshape.compile(source)(x, y), [1 / (1 + np.exp(-(x * y))) < np.abs(x)])


def test_a_chain_needs_no_memory_beyond_its_result():
    chain = symshape.compile(symshape.trace(lambda x: ops.neg(ops.add(ops.abs(ops.mul(x, x)), x)), x="float32[N]"))
    x = floats(1 << 20)
    chain(x[:1])
    tracemalloc.start()
    chain(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * x.nbytes


def test_a_buffer_is_reused_only_once_its_views_are_dead():
    lines = "%y = sym.softmax %x", "%view = sym.transpose %y", "%z = sym.exp %y"
    assert "out=y" in main_of(compiled("%x: float32[N, N]", *lines, "sym.return %z"))
    assert "out=y" not in main_of(compiled("%x: float32[N, N]", *lines, "sym.return %z, %view"))


def every_form(dtype):
    """The kernels that have a form for this dtype, and a program with a result for each."""
    kernels = [kernel for kernel in POINTWISE if dtype in kernel.pointwise.dtypes]
    names = [kernel.op.name for kernel in kernels]
    lines = [f"%{k.op.name} = sym.{k.op.name} {', '.join(['%x', '%y', '%z'][: len(k.op.operands)])}" for k in kernels]
    return kernels, program(
        ", ".join(f"%{name}: {dtype}[N]" for name in "xyz"), *lines, f"sym.return %{', %'.join(names)}"
    )


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "bool"])
def test_every_ufunc_form_agrees_with_its_kernel(dtype):
    (_, source), arguments = every_form(dtype), special_values(dtype)
    assert_same(run("numpy", source, *arguments), run("numpy", source, *arguments, check_shapes=True))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "bool"])
def test_every_cuda_form_agrees_with_its_kernel(device, dtype):
    """They share one CUDA kernel, as each takes long to build."""
    (kernels, source), arguments, linked = every_form(dtype), special_values(dtype), linked_for_cupy(device)
    expressions = [kernel.pointwise.cuda.format("x[i]", "y[i]", "z[i]") for kernel in kernels]
    body = "\n".join(f"out[{row} * count + i] = {expression};" for row, expression in enumerate(expressions))
    out = linked.xp.empty((len(kernels), len(arguments[0])), dtype)
    reads = dict(zip("xyz", map(linked.xp.asarray, arguments), strict=True))
    linked.launch_loop("forms", body, out.shape[1], reads=reads, writes={"out": out})
    assert_same(out.get(), [result.astype(dtype) for result in run("numpy", source, *arguments, check_shapes=True)])


@pytest.mark.parametrize("device", DEVICES)
def test_a_chain_is_one_cuda_kernel_that_broadcasts(device):
    source = program(
        "%x: float32[A, 1, C], %y: float32[B, 1], %z: float32[C, B, A], %one: float32[1]",
        "%scale = sym.constant {value = array(float32[], [-0.1])} %w = sym.transpose %z",
        "%a = sym.mul %x, %y %b = sym.sub %a, %w %c = sym.mul %scale, %b %d = sym.add %c, %one %e = sym.less %d, %b",
        "sym.return %e",
    )
    arguments = floats(2, 1, 4), floats(3, 1), floats(4, 3, 2), floats(1)
    assert "by mul, sub, mul, add, less" in main_of(symshape.compile(source, "cupy"))
    assert_same(run(device, source, *arguments), run("numpy", source, *arguments, check_shapes=True))


@pytest.mark.parametrize("device", DEVICES)
def test_gelu_and_erf_in_cuda(device):
    lines = "%a = sym.gelu %x", "%b = sym.gelu %x {approximate = true}", "%c = sym.erf %x", "sym.return %a, %b, %c"
    source, x = program("%x: float32[N]", *lines), np.float32([-np.inf, -3, -0.5, 0, 1, 20, np.inf, np.nan])
    assert_same(run(device, source, x), run("numpy", source, x))


def special_values(dtype):
    values = [-2.5, -1, 0, 0.5, 1, 3, *([np.nan, np.inf] if "float" in dtype else [7, -7])]
    x = np.array(values).astype(dtype)
    return [grid.ravel() for grid in np.meshgrid(x, x, x)]


@pytest.mark.parametrize("scaling", ["sym.div %x, %root", "sym.mul %inverse, %x"])
@pytest.mark.parametrize("factors", [("%x, %gate", "%half"), ("%half, %gate", "%x"), ("%x, %half", "%gate")])
@pytest.mark.parametrize("half", [0.5, 0.51])
def test_the_exporters_gelu_is_recognised(scaling, factors, half):
    constants = {"root": 2**0.5, "inverse": 0.5**0.5, "one": 1.0, "half": half}
    source = program(
        "%x: float32[N]",
        *(f"%{name} = sym.constant {{value = array(float32[], [{value}])}}" for name, value in constants.items()),
        f"%scaled = {scaling} %erf = sym.erf %scaled %gate = sym.add %erf, %one",
        f"%part = sym.mul {factors[0]} %y = sym.mul %part, {factors[1]}",
        "sym.return %y",
    )
    assert ("gelu(x)" in main_of(symshape.compile(source))) == (half == 0.5)
    assert_same(run("numpy", source, floats(50)), run("numpy", source, floats(50), check_shapes=True))
