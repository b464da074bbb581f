"""A size is `data` only if the inputs' elements have a say in it. One that the engine lost is `unknown`."""

import pytest

import symshape
from symshape.dims import symbols_of
from tests.importers.onnx.models import parse

GRAPH = """g (float[N] x) => (float[] y)
    <int64 zero = {0}, int64 one = {1}, int64[1] front = {0}, bool yes = {1}, float half = {0.5}> {
    n = Size(x)  counted = Range(zero, n, one)  positions = Cast<to=1>(counted)
    wave = Sin(%s)  mask = Greater(wave, half)
    peak = ReduceMax(wave)  scale = Exp(peak)  k = Cast<to=7>(scale)  count = Squeeze(k)  test = Greater(peak, half)
    %s }"""
SIZED_BY_ELEMENTS = [
    "y = ConstantOfShape(k)",
    "y = Tile(x, k)",
    "y = Slice(x, front, k)",
    "y, at = TopK(x, k)",
    "p = Concat<axis=0>(k, front)  y = Pad(x, p)",
    "y = Resize(x, , scale)",
    "r = Range(zero, count, one)  y = Cast<to=1>(r)",
    "hits = NonZero(mask)  y = Cast<to=1>(hits)",
    "y = Compress(wave, mask)",
    "y = Unique(wave)",
    """y = If(test) <then_branch = t () => (float[?] a) { a = Concat<axis=0>(x, x) },
        else_branch = e () => (float[?] b) { b = Neg(x) }>""",
    """y = Loop(count, yes, x) <body = b (int64 i, bool on, float[?] so_far) => (bool next, float[?] more) {
        more = Concat<axis=0>(so_far, x)  next = Identity(on) }>""",
]


def kinds_in_result(source, nodes):
    analysis = symshape.infer(parse(GRAPH % (source, nodes)))
    return {analysis.symbols[symbol].kind for symbol in symbols_of(analysis.shape("y"))} - {"input"}


@pytest.mark.parametrize("nodes", SIZED_BY_ELEMENTS)
def test_a_size_that_follows_from_sizes_is_unknown(nodes):
    assert kinds_in_result("positions", nodes) == {"unknown"}


@pytest.mark.parametrize("nodes", SIZED_BY_ELEMENTS)
def test_a_size_that_follows_from_an_inputs_elements_is_data(nodes):
    assert kinds_in_result("x", nodes) == {"data"}
