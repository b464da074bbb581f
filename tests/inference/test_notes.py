"""Each way in which a demand is left `unchecked`, and those that do not count."""

import pytest

import symshape
from tests.importers.onnx.models import facts_hold, grid, outputs_at, parse, session

GRAPH = """g (float[N] x, int64[N] tokens, int64 position) => (float[] y)
    <int64 zero = {0}, int64 one = {1}, int64 five = {5}, bool yes = {1}, int64[1] beyond = {9},
     float[4] table = {1, 2, 3, 4}> {
    n = Size(x)  counted = Range(zero, n, one)
    f = Cast<to=1>(counted)  e = Exp(f)  lost = Cast<to=7>(e)  peak = ReduceMax(lost)  is_high = Greater(peak, one)
    %s }"""


def branch(condition, nodes):
    return f"""y = If({condition}) <then_branch = t () => (float[] r) {{ {nodes} }},
        else_branch = o () => (float[] s) {{ s = Neg(x) }}>"""


def loop(nodes):
    return f"""y = Loop(n, yes, x) <body = b (int64 i, bool on, float[?] so_far) => (bool next, float[?] more) {{
        {nodes}  next = Identity(on) }}>"""


GAPS = {
    "indices whose range was lost": ("y = Gather(table, lost)", "Gather 'y'"),
    "lost indices that are added to data": ("at = Add(lost, tokens)  y = Gather(table, at)", "Gather 'y'"),
    "positions that are added to data": ("at = Add(counted, tokens)  y = Gather(table, at)", "Gather 'y'"),
    "a count that was lost": ("y, at = TopK(x, peak)", "TopK 'y'"),
    "a demand on a lost size": ("w = ConstantOfShape(peak)  y = MatMul(x, w)", "MatMul 'y'"),
    "a demand under a lost condition": (branch("is_high", "r = Gather(table, counted)"), "Gather 'r'"),
    "a failure under a lost condition": (branch("is_high", "r = Gather(table, beyond)"), "Gather 'r'"),
    "a demand on a size that exists only in a loop": (
        loop("m = Size(so_far)  at = Mod(m, five)  item = Gather(table, at)  more = Concat<axis=0>(so_far, so_far)"),
        "Gather 'item'",
    ),
}


@pytest.mark.parametrize("gap", GAPS)
def test_an_op_that_fails_at_an_admitted_size_is_unchecked(gap):
    nodes, source = GAPS[gap]
    model = parse(GRAPH % nodes)
    analysis = symshape.infer(model)
    runtime = session(model)
    admitted = [sizes for sizes in grid(N=range(1, 8), tokens=[0]) if facts_hold(analysis, sizes, "required")]
    assert any(outputs_at(runtime, model, sizes) is None for sizes in admitted)
    assert source in [found.source for found in analysis.unchecked]


def test_an_unknown_op_is_unchecked_and_so_is_a_demand_on_its_result():
    report = symshape.infer(parse(GRAPH % "a = my.Mystery(x)  b = Relu(a)  y = MatMul(b, table)")).to_dict()
    assert [entry["source"] for entry in report["unchecked"]] == ["Mystery 'a'", "MatMul 'y'"]
    assert report["unchecked"][0]["reason"] == "there is no rule for my.Mystery"


@pytest.mark.parametrize(
    "nodes",
    [
        "y = Gather(table, tokens)",
        "y = Gather(table, position)",
        "narrow = Cast<to=6>(tokens)  y = Gather(table, narrow)",
        "at = Add(tokens, one)  y = Gather(table, at)",
        "at = Cast<to=7>(x)  y = Gather(table, at)",
        "picked = Gather(tokens, counted)  y = Gather(table, picked)",
        branch("yes", "r = Gather(table, tokens)"),
        loop("token = Gather(tokens, i)  item = Gather(table, token)  more = Add(so_far, item)"),
    ],
)
def test_indices_that_are_the_callers_data_do_not_count(nodes):
    analysis = symshape.infer(parse(GRAPH % nodes))
    assert (analysis.unchecked, analysis.constraints) == ([], [])


def test_a_lost_value_that_nothing_is_demanded_of_does_not_count():
    assert symshape.infer(parse(GRAPH % "y = Cast<to=1>(lost)")).unchecked == []
