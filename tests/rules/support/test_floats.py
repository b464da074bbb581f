"""Sizes that pass through floats, held against onnxruntime."""

import random

import numpy as np
import pytest

import symshape
from symshape.dims import Symbol, evaluate
from tests.importers.onnx.models import facts_hold, parse, session

GRAPH = """g (float[N] x, float[M] other) => (int64[] k, bool[] y)
    <float tenth = {0.1}, float third = {0.33333334}, float most = {0.7}, float odd = {0.70710677}, float half = {0.5},
     float one = {1}, float three = {3}, float many = {44100}, float part = {0.75}, float nothing = {0},
     int64[1] zero = {0}> {
    ns = Shape(x)  ms = Shape(other)  n = Cast<to=1>(ns)  m = Cast<to=1>(ms)
    %s
    whole = Cast<to=7>(f)  k = Max(whole, zero)  y = ConstantOfShape<value=bool[1] {0}>(k) }"""

CONSTANTS = ("tenth", "third", "most", "odd", "half", "one", "three", "many", "part")
STEPS = [
    *(f"@ = {op}($, {other})" for op in ("Add", "Sub", "Mul", "Div") for other in (*CONSTANTS, "n", "m")),
    *(f"@ = {op}($)" for op in ("Floor", "Ceil", "Round", "Neg", "Abs", "Reciprocal") for _ in range(2)),
    "@ = Min($, m)",
    "@ = Max($, most)",
    "@ = Mod<fmod=1>($, most)",
    "@ = Mod<fmod=1>($, three)",
    "@a = Less($, m)  @ = Where(@a, $, three)",
    "@a = Less(ns, ms)  @ = Where(@a, $, n)",
    "@a = Cast<to=10>($)  @ = Cast<to=1>(@a)",
    "@a = Cast<to=11>($)  @b = Mul(@a, @a)  @ = Cast<to=1>(@b)",
]


def model_of(nodes):
    return parse(GRAPH % nodes)


def summary(source, **options):
    analysis = symshape.infer(source, **options)
    assumed = sorted(found.expr for found in analysis.constraints if found.kind == "assumed")
    return str(analysis.type("y").dims[0]), assumed


def assert_never_wrong(model, rng):
    """Return at how many sizes the report gave an answer."""
    analysis = symshape.infer(model)
    (size,) = analysis.type("y").dims
    if analysis.to_dict()["unchecked"]:
        return 0
    del model.graph.node[-1], model.graph.output[-1]  # the size may be too large to allocate
    runtime = session(model)
    answered = 0
    for most in (4, 12, 60, 300, 5000, 70_000, 2**20):
        for _ in range(12):
            sizes = {"N": rng.randrange(most), "M": rng.choice((1, 2, 3, rng.randrange(most)))}
            if facts_hold(analysis, sizes, "assumed"):
                (k,) = runtime.run(None, {"x": np.empty(sizes["N"], "f"), "other": np.empty(sizes["M"], "f")})
                assert evaluate(size, {Symbol(name): value for name, value in sizes.items()}) == k[0], sizes
                answered += 1
    return answered


def random_model(rng):
    steps = rng.choices(STEPS, k=rng.randint(1, 4))
    names = ["n", *(f"v{number}" for number in range(1, len(steps))), "f"]
    nodes = [step.replace("$", old).replace("@", new) for step, old, new in zip(steps, names, names[1:], strict=False)]
    return model_of("\n".join(nodes))


def test_random_float_arithmetic():
    generators = [random.Random(seed) for seed in range(150)]
    answered = [assert_never_wrong(random_model(rng), rng) for rng in generators]
    assert sum(map(bool, answered)) > 120


@pytest.mark.parametrize(
    ("nodes", "formula"),
    [
        ("f = Mul(n, half)", "N // 2"),
        ("f = Mul(n, part)", "3*N // 4"),
        ("q = Div(n, three)  f = Ceil(q)", "(N + 2) // 3"),
        ("q = Div(n, three)  p = Add(q, one)  f = Floor(p)", "N // 3 + 1"),
    ],
)
def test_harmless_arithmetic_assumes_only_that_the_size_fits(nodes, formula):
    assert summary(model_of(nodes)) == (formula, ["N <= 16777216"])


TENTH = "p = Mul(n, tenth)  f = Ceil(p)"


def test_a_rounded_constant_acts_as_its_fraction_where_that_is_shown():
    assert summary(model_of(TENTH)) == ("(N + 9) // 10", ["N <= 65535"])


@pytest.mark.parametrize("size", [10, 100_000, 2**24 + 1])
def test_a_bound_size_is_computed_as_the_runtime_does(size):
    expected = int(np.ceil(np.float32(size) * np.float32(0.1)))
    assert summary(model_of(TENTH), bind={"N": size})[0] == str(expected)


def test_outside_the_range_the_size_is_unknown():
    report = symshape.infer(model_of(TENTH), assume=["N >= 100000"]).to_dict()
    assert report["symbols"][report["values"]["y"]["shape"][0]]["kind"] == "unknown"


def test_the_lowered_program_runs_outside_the_range():
    analysis = symshape.infer(model_of(TENTH)).without_narrow_assumptions()
    k, y = symshape.compile(analysis)(np.zeros(100_000, "f"), np.zeros(1, "f"))
    assert k[0] == len(y) == 10_000


def test_a_computed_scale_is_right_where_one_size_divides_the_other():
    analysis = symshape.infer(model_of("scale = Div(m, n)  f = Mul(scale, n)"))
    assert str(analysis.type("y")) == "bool[M]"
    assert facts_hold(analysis, {"N": 1000, "M": 3000}, "assumed")
    assert not facts_hold(analysis, {"N": 41, "M": 1}, "assumed")  # which gives 0


def test_a_range_of_floats_is_counted_as_the_runtime_does():
    rng = random.Random(0)
    for _ in range(40):
        numbers = rng.randrange(30) / 10, rng.randrange(30, 200) / 10, rng.randrange(1, 4) / 10
        graph = "g () => (float[] y) <float a = {%s}, float b = {%s}, float c = {%s}> { y = Range(a, b, c) }"
        model = parse(graph % numbers)
        assert symshape.infer(model).type("y").dims == session(model).run(None, {})[0].shape


def test_a_cast_to_int32_wraps_where_the_size_cannot_fit():
    model = model_of("small = Cast<to=6>(ns)  f = Cast<to=7>(small)")
    assert summary(model) == ("N", ["N <= 2147483647"])
    size = symshape.infer(model, assume=["N >= 2**32"]).type("y").dims[0]
    assert evaluate(size, {Symbol("N"): 2**32 + 5}) == 5


def test_a_reshape_copies_where_the_program_needs_its_size_to_be_zero():
    model = parse("""g (float[N, M] x) => (float[] y, float[] b) <int64[1] two = {2}, int64[1] rest = {-1}> {
        m = Shape<start=1>(x)  odd = Mod(m, two)  s = Concat<axis=0>(odd, rest)  y = Reshape(x, s)
        a, b = Split<axis=1>(x) }""")
    assert summary(model) == ("N", [])
