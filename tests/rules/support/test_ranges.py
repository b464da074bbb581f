"""Indices that are computed from sizes: the report must say when they lie on their axis, or that it cannot tell."""

import random
from itertools import product

import numpy as np
import onnx
import pytest

import symshape
from tests.importers.onnx.models import RUNTIME_ERRORS, assert_exact, facts_hold, feeds_for, grid, parse, session

GRAPH = """g (float[N] x, float[M] other, float[12] table) => (float[] y)
    <int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64 five = {5}, int64 minus = {-3}, float half = {0.5},
     float twice = {2}, int64[1] front = {0}, int64[1] back = {1}, int64[1] rest = {-1}, int64[1] pair = {2},
     int64[1] far = {99}, int64[1] before = {-99}, int64[2] pads = {1, 2}, int64[2] crops = {-1, 1}> {
    n = Size(x)  m = Size(other)  ns = Shape(x)  ms = Shape(other)  r = Range(zero, n, one)  s = Range(zero, m, one)
    %s
    y = Gather(table, p) }"""

STEPS = [
    *(f"@ = {op}($, {other})" for op in ("Add", "Sub", "Mul", "Min", "Max") for other in ("two", "minus", "m", "$")),
    *(f"@ = {op}($, {other})" for op in ("Div", "Mod") for other in ("two", "five", "minus", "m")),
    "@ = Mod<fmod=1>($, five)",
    "@ = Sub(five, $)",
    "@ = Div(five, $)",
    "@ = Neg($)",
    "@ = Abs($)",
    "@ = Sign($)",
    "@ = BitwiseNot($)",
    "@ = Clip($, minus, m)",
    "@a = Cast<to=6>($)  @ = Cast<to=7>(@a)",
    "@a = Cast<to=2>($)  @ = Cast<to=7>(@a)",
    "@a = Cast<to=9>($)  @ = Cast<to=7>(@a)",
    "@a = Cast<to=1>($)  @b = Mul(@a, twice)  @ = Cast<to=7>(@b)",
    "@a = Cast<to=1>($)  @b = Mul(@a, half)  @ = Cast<to=7>(@b)",
    "@a = Less($, zero)  @b = Add($, five)  @ = Where(@a, @b, $)",
    "@a = Greater($, two)  @ = Where(@a, $, m)",
    "@ = Concat<axis=0>($, s)",
    "@ = Concat<axis=0>(pair, $)",
    "@a = Add($, five)  @ = Concat<axis=0>($, @a)",
    "@ = Tile($, ms)",
    "@ = Tile($, pair)",
    "@ = Slice($, back, far)",
    "@ = Slice($, front, ms)",
    "@ = Slice($, rest, before, front, rest)",
    "@ = Slice($, front, far, front, pair)",
    "@ = Pad($, pads)",
    "@ = Pad($, pads, five)",
    "@ = CumSum($, zero)",
    "@ = CumSum<exclusive=1, reverse=1>($, zero)",
    "@ = Gather($, s)",
    "@ = Gather(s, $)",
    "@a = Unsqueeze($, back)  @b = Sub(@a, s)  @ = Reshape(@b, rest)",
    "@a = Unsqueeze($, back)  @b = Mul(@a, s)  @c = Transpose(@b)  @ = Reshape(@c, rest)",
    "@a = Unsqueeze($, back)  @b = Expand(@a, ms)  @ = Reshape(@b, rest)",
]


def chain(steps):
    names = ["r", *(f"v{number}" for number in range(len(steps)))]
    nodes = [step.replace("$", old).replace("@", new) for step, old, new in zip(steps, names, names[1:], strict=False)]
    return parse(GRAPH % "\n".join([*nodes, f"p = Identity({names[-1]})"]))


def runs(runtime, model, sizes):
    try:
        runtime.run(None, feeds_for(model, sizes))
    except RUNTIME_ERRORS:
        return False
    return True


def assert_honest(model):
    """Return whether the report is exact. It refuses no size that runs, and if exact admits none that fails."""
    runtime = session(model)
    grid = [{"N": n, "M": m} for n, m in product((0, 1, 2, 3, 4, 6, 7, 8, 11, 12, 13, 14, 27), (0, 1, 2, 5, 13))]
    try:
        analysis = symshape.infer(model)
    except symshape.ShapeError:
        assert not any(runs(runtime, model, sizes) for sizes in grid)
        return True
    is_exact = not analysis.to_dict()["unchecked"]
    for sizes in grid:
        if facts_hold(analysis, sizes, "assumed"):
            is_admitted = facts_hold(analysis, sizes, "required")
            does_run = runs(runtime, model, sizes)
            assert is_admitted == does_run or (is_admitted and not is_exact), sizes
    return is_exact


@pytest.mark.parametrize("seed", range(150))
def test_random_chains_of_index_arithmetic(seed):
    rng = random.Random(seed)
    assert_honest(chain(rng.choices(STEPS, k=rng.randint(2, 4))))


@pytest.mark.parametrize("step", [step for step in STEPS if "CumSum" not in step and "half" not in step])
def test_one_step_loses_nothing(step):
    is_exact = assert_honest(chain([step]))
    assert is_exact or any(word in step for word in ("to=2", "Mod($, minus)"))


def report_of(nodes, **constants):
    model = parse(GRAPH % nodes)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in constants.items())
    report = symshape.infer(model).to_dict()
    return [constraint["expr"] for constraint in report["constraints"]], len(report["unchecked"])


def test_a_range_that_nobody_reads_assumes_nothing():
    assert report_of("a = Cast<to=6>(r)  b = Cast<to=1>(a)  c = Add(b, twice)  p = Identity(zero)") == ([], 0)


@pytest.mark.parametrize("length", [64, 512, 8192])
def test_a_buffer_of_positions_is_followed_through_a_slice(length):
    assert report_of("p = Slice(buffer, front, ns)", buffer=np.arange(length)) == (["N <= 12"], 0)


def test_buffers_of_one_shape_are_told_apart():
    nodes = "a = Gather(table, low)  p = Slice(high, front, ns)"
    assert report_of(nodes, low=np.arange(512) % 12, high=np.arange(512) + 2) == (["N <= 10"], 0)


def test_a_bound_is_enough_only_if_it_lies_on_the_axis():
    assert report_of("p = Slice(buffer, front, ns)", buffer=np.arange(512) % 12) == ([], 0)
    assert report_of("p = Slice(buffer, front, ns)", buffer=np.arange(512) % 13) == ([], 1)


def test_a_lost_range_is_unchecked():
    assert report_of("f = Cast<to=1>(r)  e = Exp(f)  p = Cast<to=7>(e)") == ([], 1)


def test_the_boxes_that_are_kept_lie_in_their_batch():
    model = parse("""g (float[B, K, 4] boxes, float[B, 3, K] scores) => (float[] y)
        <int64 zero = {0}, int64 two = {2}, int64[1] most = {9}> {
        kept = NonMaxSuppression(boxes, scores, most)  image = Gather<axis=1>(kept, zero)
        box = Gather<axis=1>(kept, two)  count = Shape<start=2>(scores)  first = Mul(image, count)
        row = Add(first, box)  rows = Flatten<axis=2>(boxes)  y = Gather(rows, row) }""")
    assert symshape.infer(model).to_dict()["unchecked"] == []


@pytest.mark.parametrize(("dtype", "step"), [(onnx.TensorProto.UINT8, -1), (onnx.TensorProto.INT8, 100)])
def test_known_elements_that_wrap_leave_no_progression_behind(dtype, step):
    model = parse(f"""g (float[N] x, float[B, 1] like) => (float[?, ?] y)
        <int64 zero = {{0}}, int64 stop = {{{3 * step}}}, int64 step = {{{step}}}> {{
        few = Range(zero, stop, step)  narrow = Cast<to={dtype}>(few)  wide = Cast<to=7>(narrow)
        shape = Shape(like)  indices = Expand(wide, shape)  y = Gather(x, indices) }}""")
    assert_exact(model, grid(N=[3, 100, 101, 200, 201, 255, 256], B=[2]))
