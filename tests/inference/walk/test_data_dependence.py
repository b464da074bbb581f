"""Telling the caller's data from sizes that the engine lost."""

import pytest

import symshape
from symshape.dims import symbols_of
from tests.importers.onnx.models import parse

CONSTANTS = "<int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64[1] first = {0}, int64[1] second = {1}>"
POSITIONS = "n = Size(x)  r = Range(zero, n, one)"
THROUGH_A_FLOAT = "f = Cast<to=1>(p)  root = Sqrt(f)  i = Cast<to=7>(root)  y = Gather(table, i)"


def analysed(inputs, nodes, **options):
    return symshape.infer(parse(f"g ({inputs}) => (float[] y) {CONSTANTS} {{ {nodes} }}"), **options)


@pytest.mark.parametrize(
    "positions", [f"{POSITIONS}  p = Add(r, past)", "h = NonZero(x)  n = Size(h)  p = Range(zero, n, one)"]
)
def test_positions_that_pass_through_a_float_are_not_the_callers_data(positions):
    analysis = analysed("float[N] x, int64 past, float[8] table", f"{positions}  {THROUGH_A_FLOAT}")
    assert [entry.source for entry in analysis.unchecked] == ["Gather 'y'"]


LOST = {
    "an item": "s = SplitToSequence(x, two)  t = SequenceInsert(s, x)  y = SequenceAt(t, zero)",
    "a count": f"{POSITIONS}  f = Cast<to=1>(r)  w = Sin(f)  up = Relu(w)  y = NonZero(up)",
    "a mask's count": f"{POSITIONS}  m = Mod(r, two)  mask = Equal(m, zero)  y = Compress(x, mask)",
    "a bound element": """s = Shape(x)  f = Cast<to=1>(s)  w = Exp(f)  e = Cast<to=7>(w)
        sum = Add(e, k)  y, i = TopK(x, sum)""",
}


@pytest.mark.parametrize("name", LOST)
def test_a_size_that_no_data_decides_is_never_data(name):
    analysis = analysed("float[N] x, int64[1] k", LOST[name], bind={"k": 0})
    assert {analysis.symbols[symbol].kind for symbol in symbols_of(analysis.shape("y"))} <= {"input", "unknown"}


def test_a_branch_that_never_runs_leaves_no_gap():
    nodes = """n = Size(x)  c = Equal(n, two)  y = If(c) <
        then_branch = t () => (float[?] p) { q = Add(a, b)  p = Relu(q) },
        else_branch = e () => (float[?] r) { r = Neg(x) }>"""
    analysis = analysed("float[N] x, float[3] a, float[4] b", nodes)
    assert ([c.expr for c in analysis.constraints], analysis.unchecked, analysis.warnings) == (["N != 2"], [], [])


def test_an_optional_input_must_be_given_only_where_it_is_read():
    guarded = """there = OptionalHasElement(given)  y = If(there) <
        then_branch = t () => (float[?] a) { a = OptionalGetElement(given) },
        else_branch = e () => (float[?] b) { b = Neg(x) }>"""
    inputs = "optional(float[N]) given, float[N] x"
    assert analysed(inputs, guarded).constraints == []
    assert [c.expr for c in analysed(inputs, "y = OptionalGetElement(given)").constraints] == ["given_is_given >= 1"]


def test_no_hint_names_a_size_that_onnxruntime_refuses():
    nodes = """b = Shape<start=1, end=2>(x)  n = Squeeze(b)  i = Range(zero, n, one)  g = Gather(table, i)
        s = Slice(x, second, b, second)  y = MaxPool<kernel_shape=[1]>(s)"""
    with pytest.raises(symshape.ShapeError) as raised:
        analysed("float[1, B, 4] x, float[1] table", nodes, bind={"B": 3})
    assert raised.value.contradictions[0].nearest == {}
