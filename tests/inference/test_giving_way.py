"""The engine's own three assumptions never cause a contradiction."""

from typing import NamedTuple

import pytest

import symshape
from tests.importers.onnx.models import facts_hold, outputs_at, parse, session


class Case(NamedTuple):
    nodes: str
    """They make `y` from `x`."""
    size: int
    """One at which the model runs, but the assumption does not hold."""


GRAPH = """g (float[1, 2, N] x, float[M] other) => (float[] y)
    <int64[1] three = {3}, int64[1] rest = {-1}, int64[1] zero = {0}> {
    n = Shape<start=2>(x)
    %s }"""
CASES = {
    "nonzero-reshape": Case("d = Sub(n, three)  s = Concat<axis=0>(d, rest)  y = Reshape(x, s)", 3),
    "exact-cast": Case("m = Cast<to=1>(n)  k = Cast<to=7>(m)  "
                       "z = Concat<axis=0>(k, zero)  y = ConstantOfShape(z)", 2**24 + 1),
    "runtimes-differ": Case("y = MaxPool<kernel_shape=[3], strides=[3]>(x)", 2),
}  # fmt: skip


def reasons(analysis):
    return {found.reason for found in analysis.constraints} - {None, "user"}


def shape_at(model, size):
    (y,) = outputs_at(session(model), model, {"N": size})
    return y.shape


@pytest.mark.parametrize("reason", CASES)
def test_an_assumption_is_reported_with_its_reason(reason):
    analysis = symshape.infer(parse(GRAPH % CASES[reason].nodes))
    assert reasons(analysis) == {reason}
    assert not facts_hold(analysis, {"N": CASES[reason].size}, "assumed")


@pytest.mark.parametrize("reason", CASES)
def test_it_gives_way_to_the_users_size(reason):
    nodes, size = CASES[reason]
    model = parse(GRAPH % nodes)
    analysis = symshape.infer(model, bind={"N": size})
    assert reasons(analysis) == set()
    assert analysis.shape("y") == shape_at(model, size)


@pytest.mark.parametrize("reason", CASES)
def test_it_gives_way_to_a_later_op(reason):
    nodes, size = CASES[reason]
    needs_size = f"wanted = Constant<value_ints=[1, 2, {size}]>()  same = Reshape(x, wanted)"
    model = parse(GRAPH % f"{nodes}  {needs_size}")
    analysis = symshape.infer(model)
    assert reasons(analysis) == set()
    for dim, actual in zip(analysis.shape("y"), shape_at(model, size), strict=True):
        # The rounding of a float is not worked out again for a size that is fixed only afterwards.
        assert dim == actual or (reason == "exact-cast" and analysis.symbols[dim].kind == "unknown")


def test_only_the_assumption_that_clashes_gives_way():
    nodes = """y = MaxPool<kernel_shape=[3], strides=[3]>(x)
        ones = Constant<value_ints=[1, 1, -1]>()  line = Reshape(other, ones)
        kept = MaxPool<kernel_shape=[3], strides=[3]>(line)
        wanted = Constant<value_ints=[4]>()  same = Reshape(x, wanted)"""
    analysis = symshape.infer(parse(GRAPH % nodes))
    assert [found.source for found in analysis.constraints if found.kind == "assumed"] == ["MaxPool 'kept'"]


def test_a_real_contradiction_does_not_blame_an_assumption():
    nodes = """y = MaxPool<kernel_shape=[3], strides=[3]>(x)
        odd = Constant<value_ints=[7]>()  same = Reshape(x, odd)"""
    with pytest.raises(symshape.ShapeError) as caught:
        symshape.infer(parse(GRAPH % nodes))
    (found,) = caught.value.contradictions
    assert (found.source, found.causes) == ("Reshape 'same'", ())
