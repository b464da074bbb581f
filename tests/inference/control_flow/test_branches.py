"""Demands inside branches that data picks, and ranks that a branch leaves open."""

import pytest

import symshape
from symshape.dims import Symbol, evaluate
from tests.importers.onnx.models import assert_exact, grid, outputs_at, parse, session

BRANCH = """g (float[N] x, bool flag, float level, float[3] three, float[M] other) => (float[?] y)
    <int64 zero = {0}, int64 one = {1}, float nought = {0}, float[4] table = {1, 2, 3, 4}, int64[1] beyond = {4}> {
    n = Size(x)  positions = Range(zero, n, one)  loud = Greater(level, nought)
    y = If(%s) <then_branch = t () => (float[?] a) { %s }, else_branch = e () => (float[?] b) { %s }> }"""
LIMITED = "a = Gather(table, positions)"
NEVER_RUNS = "a = Gather(table, beyond)"
FREE = "b = Neg(x)"


def test_a_demand_under_a_flag_names_the_flag():
    assert_exact(parse(BRANCH % ("flag", LIMITED, FREE)), grid(N=range(7), flag=[0, 1]))


def test_each_side_has_its_own_demand():
    model = parse(BRANCH % ("flag", LIMITED, "w = MatMul(x, other)  b = Add(x, w)"))
    assert_exact(model, grid(N=range(1, 7), M=range(1, 7), flag=[0, 1]))


def test_a_demand_under_a_test_of_floats_gets_a_symbol_for_the_test():
    model = parse(BRANCH % ("loud", LIMITED, FREE))
    analysis = symshape.infer(model)
    (fact,) = analysis.reduced_facts
    (taken,) = fact.condition.symbols - {Symbol("N")}
    assert (analysis.symbols[taken].kind, analysis.unchecked) == ("data", [])
    assert analysis.constraints[0].source == "Gather 'a'"
    runtime = session(model)
    for sizes in grid(N=range(7), level=[0, 1]):
        is_admitted = evaluate(fact.condition, {Symbol("N"): sizes["N"], taken: sizes["level"]})
        assert bool(is_admitted) == (outputs_at(runtime, model, sizes) is not None), sizes


def test_a_branch_that_can_never_run_rules_out_its_condition():
    analysis = assert_exact(parse(BRANCH % ("flag", NEVER_RUNS, FREE)), grid(N=range(3), flag=[0, 1]))
    assert any(warning.startswith("Gather 'a' fails whenever it is reached") for warning in analysis.warnings)


def test_a_branch_that_can_never_run_is_a_contradiction_once_it_is_picked():
    with pytest.raises(symshape.ShapeError, match="Gather 'a'"):
        symshape.infer(parse(BRANCH % ("flag", NEVER_RUNS, FREE)), bind={"flag": 1})


def test_two_branches_that_can_never_run_are_a_contradiction():
    with pytest.raises(symshape.ShapeError) as caught:
        symshape.infer(parse(BRANCH % ("loud", NEVER_RUNS, "b = Gather(three, beyond)")))
    assert {found.source for found in caught.value.contradictions} == {"Gather 'a'", "Gather 'b'"}


SQUEEZE = """g (float[B, C, T] x, float[W, 2] weights) => (float[] y) <int64[1] one = {1}> {
    c = Shape<start=1, end=2>(x)  single = Equal(c, one)
    s = If(single) <then_branch = t () => (float[] a) { a = Squeeze(x, one) },
                    else_branch = e () => (float[] b) { b = Identity(x) }>
    %s }"""
SETTLING = {
    "an op that needs the lower rank": "y = Gemm(s, weights)",
    "an op that needs the higher rank": "y = Transpose<perm=[2, 0, 1]>(s)",
    "after an op that takes any rank": "r = Relu(s)  y = Gemm(r, weights)",
    "a second branch": """y = If(single) <then_branch = p () => (float[] u) { u = Unsqueeze(s, one) },
        else_branch = q () => (float[] v) { v = Identity(s) }>""",
    "a second branch that tests anew": """again = Equal(one, c)
        y = If(again) <then_branch = p () => (float[] u) { u = Unsqueeze(s, one) },
        else_branch = q () => (float[] v) { v = Neg(s) }>""",
    "a broadcast": "y = Add(s, x)",
}


@pytest.mark.parametrize("later", SETTLING)
def test_a_later_op_settles_the_rank(later):
    assert_exact(parse(SQUEEZE % SETTLING[later]), grid(B=[1, 2], C=[1, 2, 3], T=[2, 3], W=[2, 3]))


@pytest.mark.parametrize(("channels", "shape"), [(1, "float32[B, T]"), (2, "float32[B, 2, T]")])
def test_a_bound_size_settles_the_rank(channels, shape):
    model = parse(SQUEEZE % "y = Relu(s)")
    assert symshape.infer(model).type("y").dims is None
    assert str(symshape.infer(model, bind={"C": channels}).type("y")) == shape
