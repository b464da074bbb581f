"""What a loop's body demands must hold at every iteration, not only the first and the last."""

import pytest

import symshape
from tests.importers.onnx.models import assert_exact, grid, outputs_at, parse, session

LOOP = """g (float[N] x, float[T] steps) => (float[?] y)
    <bool yes = {1}, int64 one = {1}, int64 two = {2}, int64 three = {3}, int64 five = {5}, int64[1] front = {0}> {
    n = Size(x)  t = Size(steps)
    y = Loop(%s, yes, x) <body = b (int64 i, bool on, float[?] sum) => (bool next, float[?] more) {
        %s
        item = Gather(x, at)  more = Add(sum, item)  next = %s }> }"""

INDICES = {
    "the iteration": "at = Identity(i)",
    "a remainder": "at = Mod(i, five)",
    "a remainder of a multiple": "m = Mul(i, three)  at = Mod(m, five)",
    "a peak": "d = Sub(i, three)  a = Abs(d)  at = Sub(five, a)",
    "a peak in the middle": "rest = Sub(t, i)  at = Min(i, rest)",
    "one iteration alone": "c = Equal(i, two)  at = Where(c, five, one)",
    "a branch on the iteration": """c = Equal(i, two)  at = If(c) <
        then_branch = p () => (int64 a) { a = Identity(five) }, else_branch = q () => (int64 b) { b = Neg(one) }>""",
}
POINTS = grid(N=range(1, 10), T=range(10))


@pytest.mark.parametrize("trips", ["t", "five"])
@pytest.mark.parametrize("index", INDICES)
def test_a_demand_holds_at_every_iteration(index, trips):
    assert_exact(parse(LOOP % (trips, INDICES[index], "Identity(on)")), POINTS)


@pytest.mark.parametrize("index", ["the iteration", "a remainder", "a peak"])
def test_iterations_after_the_loop_stops_demand_nothing(index):
    assert_exact(parse(LOOP % ("five", INDICES[index], "Less(i, t)")), POINTS)


def test_a_demand_that_is_followed_only_at_the_ends_is_unchecked():
    model = parse(LOOP % ("t", "rest = Sub(t, i)  at = Mul(i, rest)", "Identity(on)"))
    assert [found.source for found in symshape.infer(model).unchecked] == ["Gather 'item'"]
    assert outputs_at(session(model), model, {"N": 8, "T": 6}) is None


def test_stacked_items_must_agree_in_every_iteration():
    model = parse("""g (float[N] x, float[T] steps) => (float[?, ?] y)
        <bool yes = {1}, int64 three = {3}, int64[1] front = {0}, int64[1] two = {2}> {
        t = Size(steps)
        y = Loop(t, yes) <body = b (int64 i, bool on) => (bool next, float[?] item) {
            r = Mod(i, three)  extra = Unsqueeze(r, front)  end = Add(extra, two)
            item = Slice(x, front, end)  next = Identity(on) }> }""")
    assert_exact(model, grid(N=range(1, 6), T=range(1, 8)))
