"""The sizes that a contradiction recommends run, and the errors that only follow from it are left out."""

import pytest

import symshape
from tests.importers.onnx.models import grid, outputs_at, parse, session

# H and W must each be a multiple of 4, and there may be 6 patches at most.
PATCHES = parse("""g (float[1, 1, H, W] x) => (float[?] y)
    <int64 zero = {0}, int64 one = {1}, int64 sixteen = {16}, float[6] table = {1, 2, 3, 4, 5, 6}> {
    blocks = SpaceToDepth<blocksize=4>(x)
    cells = Size(blocks)  count = Div(cells, sixteen)  positions = Range(zero, count, one)
    y = Gather(table, positions) }""")


def contradictions(model, **bind):
    try:
        symshape.infer(model, bind=bind)
    except symshape.ShapeError as error:
        return error.contradictions
    return []


@pytest.mark.parametrize("sizes", grid(H=[4, 6, 12, 29], W=[4, 9, 12, 30]), ids=str)
def test_a_hint_is_the_nearest_that_runs_with_the_other_bound_sizes(sizes):
    runtime = session(PATCHES)

    def runs(**changed):
        return outputs_at(runtime, PATCHES, sizes | changed) is not None

    found = contradictions(PATCHES, **sizes)
    assert bool(found) != runs()
    for contradiction in found:
        assert contradiction.nearest or contradiction.together
        assert not contradiction.together or runs(**contradiction.together)
        for name, (failing, *recommended) in contradiction.nearest.items():
            working = [size for size in range(64) if runs(**{name: size})]
            below = [size for size in working if size < failing]
            above = [size for size in working if size > failing]
            assert recommended == below[-1:] + above[:1]


def test_no_size_is_recommended_where_an_op_is_unchecked():
    model = parse("g (float[1, 1, H, 4] x) => (float[] y) { b = SpaceToDepth<blocksize=4>(x)  y = my.Mystery(b) }")
    (found,) = contradictions(model, H=6)
    assert (found.nearest, found.together) == ({}, {})


def test_errors_on_the_symbols_that_a_contradiction_left_behind_are_left_out():
    model = parse("""g (float[N] x, float[3] a, float[4] b, float[5] c) => (float[] y) {
        bad = Add(x, a)
        longer = Concat<axis=0>(bad, c)  first = MatMul(longer, b)
        y = MatMul(b, c) }""")
    found = contradictions(model, N=2)
    assert [one.source for one in found] == ["Add 'bad'", "MatMul 'y'"]
    assert not any("unknown" in str(one) for one in found)
