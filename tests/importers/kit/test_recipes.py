import pytest

import symshape
from symshape.importers.onnx import graphs
from symshape.importers.onnx.node import TRANSLATORS, Node
from tests.importers.onnx.models import parse

MODELS = {
    "the same value twice": "g (float[N] a, float[N] b) => (float[N] y) { c = Sub(a, a)  y = Sub(c, b) }",
    "other attributes": """g (float[A, B, C] a) => (float[] y) {
        b = Transpose<perm=[1, 0, 2]>(a)  c = Transpose<perm=[0, 2, 1]>(b)  y = Transpose<perm=[1, 0, 2]>(c) }""",
    "an input left out": """g (float[N] a, float low) => (float[N] y) {
        b = Clip(a, low)  c = Clip(b, , low)  y = Clip(c, low) }""",
    "other numbers of outputs": """g (float[6] a) => (float[] y) {
        b, c = Split<num_outputs=2>(a)  y = Split<num_outputs=1>(b) }""",
    "no op at all": "g (float[N] a) => (float[N] y) { b = Sum(a)  y = Sum(b) }",
}


@pytest.mark.parametrize("name", MODELS)
def test_recipes_change_no_program(name, monkeypatch):
    with_recipes = str(symshape.load(parse(MODELS[name])))
    monkeypatch.setattr(graphs, "recipe_of", lambda *_: None)
    assert str(symshape.load(parse(MODELS[name]))) == with_recipes


def test_a_translator_that_reads_its_inputs_runs_for_each_node(monkeypatch):
    def translate(node: Node):
        return node.one("neg" if node.elements(0) == [1] else "relu", node.input(0))

    translate.__module__ = "symshape.importers"
    monkeypatch.setattr(TRANSLATORS, "find", lambda *_: translate)
    model = parse("g () => (float[] a, float[] b) <float one = {1}, float two = {2}> { a = Abs(one)  b = Abs(two) }")
    assert [op.name for op in symshape.load(model).walk()][-3:-1] == ["sym.neg", "sym.relu"]
