"""Small awkward models, whose last value must have the right formula and agree with onnxruntime."""

import json
import re

import numpy as np
import onnx
import pytest

import symshape
from tests.importers.onnx.models import (
    assert_agrees_with_runtime,
    assert_exact,
    constraints,
    feeds_for,
    grid,
    parse,
    session,
    shapes,
)

RUNS = [{"N": n, "M": m} for n, m in ((0, 0), (1, 3), (2, 1), (5, 2), (8, 8), (13, 4))]
SIZES = "n = Shape<end=1>(x) m = Shape<start=1>(x) s = Shape(x) real = Cast<to=1>(n)"


def model_of(nodes, inputs="float[N, M] x"):
    """`{2}` and `{[0.5]}` in the nodes stand for int64 and float32 constants."""
    constants = []

    def declare(found):
        array = np.array(json.loads(found[1]))
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        constants.append(onnx.numpy_helper.from_array(array, f"constant{len(constants)}"))
        return constants[-1].name

    body = re.sub(r"\{([-\d.,\[\] ]+)\}", declare, nodes)
    model = parse(f"g ({inputs}) => (y) {{ {body} }}")
    model.graph.initializer.extend(constants)
    return model


def looping(step, trips="{3}", condition="go_on = Identity(go)"):
    body = f"b (int64 i, bool go, old) => (go_on, new) {{ {step} {condition} }}"
    return f'count = Size(x) y = Loop({trips}, "", x) <body = {body}>'


def assert_outputs_agree(model, sizes):
    feeds = feeds_for(model, sizes)
    (ours,), (theirs,) = symshape.compile(model)(*feeds.values()), session(model).run(None, feeds)
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "nodes",
    [
        "r = Sign(real)",
        "r = Mod<fmod=1>(real, {1.5})",
        "big = Greater(real, {4.0}) half = Mul(real, {0.5}) r = Where(big, half, real)",
        """r = Loop({3}, "", s) <body = b (int64 i, bool go, old) => (go_on, new) {
            go_on = Identity(go) new = Mul(old, {2}) }>""",
        "less = Sub(real, {2.0}) area = Mul(less, less) r = Sqrt(area)",
        "twice = Add(real, real) area = Mul(twice, twice) r = Pow(area, {0.5})",
        "r = Cast<to=10>(real)",
        "parity = Mod(n, {2}) r = Gather(s, parity)",
        "parity = Mod(n, {-2}) r = Gather(s, parity)",
        "row = Unsqueeze(s, {[0]}) picked = GatherElements<axis=1>(row, {[[1, 0, -1]]}) r = Squeeze(picked)",
    ],
)
def test_sizes_are_followed_through(nodes):
    model = model_of(f"{SIZES} {nodes} whole = Cast<to=7>(r) y = ConstantOfShape(whole)")
    assert_agrees_with_runtime(model, *RUNS)


@pytest.mark.parametrize("op", ["Add", "Sub"])
def test_a_size_and_the_largest_integer_may_overflow(op):
    model = model_of(f"{SIZES} end = {op}({{[{2**63 - 1}]}}, n) y = Slice(x, {{[0]}}, end)")
    assert_agrees_with_runtime(model, *RUNS)


def test_the_root_of_what_is_no_square_is_unknown():
    model = model_of(f"{SIZES} r = Sqrt(real) whole = Cast<to=7>(r) y = ConstantOfShape(whole)")
    assert shapes(model)["y"] == ["unknown"]


@pytest.mark.parametrize(
    ("nodes", "shape"),
    [
        (looping("new = Concat<axis=0>(old, old)"), ["8*N", "M"]),
        (looping("new = Concat<axis=0>(old, old)", trips="{0}"), ["N", "M"]),
        (looping("new = Concat<axis=0>(old, old)", condition="go_on = Less(i, {1})"), ["4*N", "M"]),
        (looping("new = Transpose(old)"), ["M", "N"]),
        (looping("new = Unsqueeze(old, {[0]})"), [1, 1, 1, "N", "M"]),
        (looping("new = Concat<axis=0>(old, x)", trips="{99}", condition="go_on = Less(i, {1})"), ["3*N", "M"]),
    ],
)
def test_a_loop_of_few_trips_is_exact(nodes, shape):
    model = model_of(nodes)
    assert shapes(model)["y"] == shape
    assert_agrees_with_runtime(model, *RUNS)
    assert_outputs_agree(model, {"N": 2, "M": 3})


def test_a_short_loop_makes_the_demands_of_every_iteration():
    model = model_of(looping("new, rest = Split<num_outputs=2>(old) dot = MatMul(new, rest)"), "float[N] x")
    assert (shapes(model)["y"], constraints(model)) == (["N // 8"], ["N % 8 == 0"])


def test_a_short_loop_that_data_may_stop_is_not_taken_to_its_limit():
    model = model_of(looping("new = Concat<axis=0>(old, old)", condition="go_on = Not(stop)"), "float[N] x, bool stop")
    report = symshape.infer(model).to_dict()
    assert report["symbols"][report["values"]["y"]["shape"][0]]["kind"] == "data"


def test_a_sliding_cache_has_a_closed_form():
    step = "longer = Concat<axis=0>(old, {[1.0]}) new = Slice(longer, {[-6]}, {[9223372036854775807]})"
    assert_agrees_with_runtime(model_of(looping(step, trips="count"), "float[N] x"), *RUNS)


def test_results_of_a_branch_on_data_share_their_size():
    model = model_of(
        """y, z = If(c) <then_branch = t () => (a, b) { a = Concat<axis=0>(x, x) b = Neg(a) },
                         else_branch = e () => (p, q) { p = Neg(x) q = Abs(x) }>""",
        "float[N] x, bool c",
    )
    assert shapes(model)["y"] == shapes(model)["z"]
    assert_agrees_with_runtime(model, *RUNS)


def test_erasing_a_chunk_keeps_the_size_of_the_rest():
    model = model_of(
        "all = SplitToSequence(x, {3}) rest = SequenceErase(all, {0}) y = ConcatFromSequence<axis=0>(rest)"
    )
    assert shapes(model)["y"] == ["N - 3", "M"]


def test_a_computed_zero_that_never_changes_the_result_is_not_assumed_away():
    model = model_of("s = Shape(x) count = ReduceProd(s) y = Reshape(x, count)")
    assert [(found.kind, found.expr) for found in symshape.infer(model).constraints] == [
        ("required", "M >= 1 or N == 0")
    ]
    assert_agrees_with_runtime(model, {"N": 0, "M": 3}, *RUNS)


def test_an_automatic_padding_of_a_transposed_convolution_is_never_negative():
    model = model_of('y = ConvTranspose<strides=[3], auto_pad="SAME_UPPER">(x, {[[[1.0, 2.0]]]})', "float[1, 1, N] x")
    assert shapes(model)["y"] == [1, 1, "3*N - 1"]
    assert_outputs_agree(model, {"N": 4})


@pytest.mark.parametrize(("stop", "step", "count"), [(0.9, 0.3, 3), (1.1, 0.1, 11), (-1.0, 0.1, 0)])
def test_a_range_of_constant_floats_is_counted_in_floats(stop, step, count):
    constants = f"double a = {{0.0}}, double b = {{{stop}}}, double c = {{{step}}}"
    model = parse(f"g () => (double[] y) <{constants}> {{ y = Range(a, b, c) }}")
    assert shapes(model)["y"] == [count]
    assert_outputs_agree(model, {})


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("s = Shape(x) zero = Sub(s, s) y = Div(s, zero)", "Div 'y': a divisor cannot be 0"),
        (looping("dot = MatMul(old, x) new = Pad(old, {[0, 1]})"), r"MatMul 'dot': the inner sizes N \+ 1 and N"),
        (looping("pairs = Reshape(old, {[-1, 2]}) new = Pad(old, {[0, 1]})"), "Reshape 'pairs'"),
        (
            """y = Loop({3}, "") <body = b (int64 i, bool go) => (go_on, item) {
                go_on = Identity(go) item = Range({0}, i, {1}) }>""",
            "the stacked size iteration must be the same in every iteration",
        ),
    ],
)
def test_a_model_that_can_never_run(nodes, message):
    with pytest.raises(symshape.ShapeError, match=message):
        symshape.infer(model_of(nodes, "float[N] x"))


@pytest.mark.parametrize("shape", ["K", "B, M, K"])
def test_gemm_before_opset_29_takes_only_matrices(shape):
    with pytest.raises(symshape.ShapeError, match="must have rank 2"):
        symshape.infer(parse(f"g (float[{shape}] a, float[K, N] b) => (float[] y) {{ y = Gemm(a, b) }}"))


def test_one_batch_of_indices_does_not_serve_several_of_data():
    model = parse("g (float[B, 5] x, int64[C, 1] at) => (float[?] y) { y = GatherND<batch_dims=1>(x, at) }")
    assert_exact(model, grid(B=[1, 2, 3], C=[1, 2, 3], at=[0]))


def test_the_items_of_an_even_split_are_still_known_after_an_insertion():
    model = parse("""g (float[6] x, float[N] more) => (float[?] old, float[?] new) <int64 two = {2}, int64 one = {1}> {
        parts = SplitToSequence(x, two)  longer = SequenceInsert(parts, more, one)
        old = SequenceAt(longer, two)  new = SequenceAt(longer, one) }""")
    analysis = assert_exact(model, grid(N=[1, 2, 5]))
    assert [str(analysis.type(name)) for name in analysis.outputs] == ["float32[2]", "float32[N]"]
