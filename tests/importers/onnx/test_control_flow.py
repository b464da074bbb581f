import numpy as np
import pytest

import symshape
from tests.importers.onnx.models import assert_agrees_with_runtime, constraints, feeds_for, parse, session, shapes

LENGTH = "zero = Constant<value_int=0>() shape = Shape(x) n = Gather(shape, zero)"
RUNS = [{"N": n, "M": m} for n, m in ((1, 1), (2, 5), (7, 3))]


def assert_same_outputs(model, feeds):
    for ours, theirs in zip(symshape.compile(model)(*feeds.values()), session(model).run(None, feeds), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


def test_a_branch_on_sizes_gives_a_conditional_dim():
    model = parse(f"""g (float[N] x) => (float[] y) {{ {LENGTH}
        three = Constant<value_int=3>() long = Greater(n, three)
        y = If(long) <then_branch = t () => (float[] a) {{ a = Concat<axis=0>(x, x) }},
                      else_branch = e () => (float[] a) {{ a = Identity(x) }}> }}""")
    assert shapes(model)["y"] == ["2*N if N >= 4 else N"]
    assert_agrees_with_runtime(model, {"N": 0}, *RUNS)


def test_a_carried_dim_that_grows_gets_its_closed_form():
    model = parse(f"""g (float[N] x, float[M] z) => (float[] y, float[] all) {{ {LENGTH}
        y, all = Loop(n, "", x) <body = b (int64 i, bool c, float[] old) => (bool d, float[] new, float[] item) {{
            d = Identity(c) new = Concat<axis=0>(old, z) item = Relu(z) }}> }}""")
    assert shapes(model)["all"] == ["N", "M"]
    assert_agrees_with_runtime(model, *RUNS)
    assert_same_outputs(model, feeds_for(model, RUNS[1]))


def test_a_while_loop_takes_its_trip_count_from_its_counter():
    model = parse(f"""g (float[N] x) => (int64 last, float[] all) {{ {LENGTH}
        two = Constant<value_int=2>() go = Less(zero, n)
        last, all = Loop("", go, zero) <body = b (int64 i, bool c, int64 k) => (bool d, int64 next, float[] item) {{
            next = Add(k, two) d = Less(next, n) item = Gather(x, k) }}> }}""")
    assert shapes(model)["all"] == ["(N + 1) // 2"]
    assert_agrees_with_runtime(model, *RUNS)


def test_a_while_loops_body_knows_that_its_test_passed():
    model = parse(f"""g (float[N] x) => (int64[1] last, float[] y) <int64[1] one = {{1}}, int64[1] start = {{0}}> {{
        {LENGTH} go = Less(zero, n)
        last, y = Loop("", go, start, x) <body = b (int64 i, bool c, int64[1] k, float[] old)
            => (bool[1] d, int64[1] next, float[] new) {{
            end = Add(k, one) item = Slice(x, k, end) new = Concat<axis=0>(old, item)
            next = Add(end, one) d = Less(next, shape) }}> }}""")
    assert shapes(model)["y"] == ["N + (N + 1) // 2"]
    assert_agrees_with_runtime(model, {"N": 0}, *RUNS)


@pytest.mark.parametrize(
    ("start", "step"),
    [
        ("x", "new = Slice(old, one, shape)"),
        ("none", "a = Mul(i, two) b = Add(a, two) chunk = Slice(x, a, b) new = Concat<axis=0>(old, chunk)"),
    ],
)
def test_a_carried_dim_may_shrink_or_grow_up_to_a_limit(start, step):
    model = parse(f"""g (float[N] x, float[M] z) => (float[] y) <int64[1] one = {{1}}, int64[1] two = {{2}}> {{
        {LENGTH} m = Size(z) none = Slice(x, one, one)
        y = Loop(m, "", {start}) <body = b (int64 i, bool c, float[] old) => (bool d, float[] new) {{
            d = Identity(c) {step} }}> }}""")
    assert_agrees_with_runtime(model, {"N": 0, "M": 2}, {"N": 3, "M": 0}, *RUNS)


def test_a_loop_that_data_stops_has_a_data_symbol():
    model = parse("""g (float x, bool go) => (float[] all) {
        all = Loop("", go) <body = b (int64 i, bool c) => (bool d, float item) {
            item = Relu(x) d = Greater(item, x) }> }""")
    report = symshape.infer(model).to_dict()
    (trips,) = report["values"]["all"]["shape"]
    assert report["symbols"][trips]["kind"] == "data"


def test_scan_follows_axes_and_directions():
    model = parse("""g (float[M] start, float[M, N] x, float[K, M] z) => (float[] last, float[] all) {
        last, all = Scan(start, x, z) <num_scan_inputs=2, scan_input_axes=[-1, 0], scan_input_directions=[1, 0],
            scan_output_axes=[1], scan_output_directions=[1],
            body = b (float[] old, float[] p, float[] q) => (float[] new, float[] item) {
                item = Mul(p, q) new = Add(old, item) }> }""")
    assert constraints(model) in (["K == N", "N >= 1"], ["N == K", "N >= 1"])
    assert shapes(model)["all"] == ["M", "N"]
    assert_same_outputs(model, feeds_for(model, {"M": 2, "N": 3, "K": 3}))


@pytest.mark.parametrize("lengths", [False, True])
def test_scan_of_opset_8_runs_over_a_batch(lengths):
    declared, passed = (", int64[B] lengths", "lengths") if lengths else ("", '""')
    graph = f"""g (float[B, 2] start, float[B, N, 2] x {declared}) => (float[] last) {{
        last, all = Scan({passed}, start, x) <num_scan_inputs=1, directions=[1],
            body = b (float[2] old, float[2] p) => (float[2] new, float[2] item) {{
                new = Sub(p, old) item = Neg(new) }}> }}"""
    model = parse(graph, opset=8)
    assert (shapes(model)["last"], shapes(model)["all"]) == (["B", 2], ["B", "N", 2])
    feeds = feeds_for(model, {"B": 2, "N": 3}) | ({"lengths": np.array([3, 2])} if lengths else {})
    assert_same_outputs(model, feeds)


def test_each_call_of_a_function_has_its_own_attributes():
    function = """<domain: "my", opset_import: ["": 21]>
        Twice <axis: int = 1> (a) => (b) { r = Relu(a) b = Concat<axis: int = @axis>(r, r) }"""
    model = parse("g (float[N, M] x) => (float[] z) { y = my.Twice<axis=0>(x) z = my.Twice(y) }", functions=function)
    found = shapes(model)
    assert (found["y"], found["z/r"], found["z"]) == (["2*N", "M"], ["2*N", "M"], ["2*N", "2*M"])


def test_a_call_picks_its_overload():
    functions = """<domain: "my", overload: "flat", opset_import: ["": 21]> F (a) => (b) { b = Flatten<axis=0>(a) }
        <domain: "my", overload: "turn", opset_import: ["": 21]> F (a) => (b) { b = Transpose(a) }"""
    model = parse("g (float[N, M] x) => (float[] y) { y = my.F:turn(x) z = my.F:flat(x) }", functions=functions)
    assert (shapes(model)["y"], shapes(model)["z"]) == (["M", "N"], [1, "M*N"])
