import pytest

import symshape
from symshape.importers.onnx import graphs
from symshape.importers.onnx.node import TRANSLATORS, Node
from symshape.ir.provenance import names_of, origin_of
from tests.importers.onnx.models import parse

MODELS = {
    "the same value twice": "g (float[N] a, float[N] b) => (float[N] y) { c = Sub(a, a)  y = Sub(c, b) }",
    "other attributes": """g (float[A, B, C] a) => (float[] y) {
        b = Transpose<perm=[1, 0, 2]>(a)  c = Transpose<perm=[0, 2, 1]>(b)  y = Transpose<perm=[1, 0, 2]>(c) }""",
    "an input left out": """g (float[N] a, float low) => (float[N] y) {
        b = Clip(a, low)  c = Clip(b, , low)  y = Clip(c, low) }""",
    "other numbers of outputs": """g (float[6] a) => (float[] y) {
        b, c = Split<num_outputs=2>(a)  y = Split<num_outputs=1>(b) }""",
    "fewer outputs than results": """g (float[S, B, 2] x, float[1, 8, 2] w, float[1, 8, 2] r) => (float[] z) {
        y = LSTM<hidden_size=2>(x, w, r)  z = LSTM<hidden_size=2>(x, w, r) }""",
    "several outputs": """g (float[8] a) => (float[] d, float[] e) {
        b, c = Split<num_outputs=2>(a)  d, e = Split<num_outputs=2>(b) }""",
    "no op at all": "g (float[N] a) => (float[N] y) { b = Sum(a)  y = Sum(b) }",
}


@pytest.mark.parametrize("name", MODELS)
def test_recipes_change_no_program(name, monkeypatch):
    def translated():
        program = symshape.load(parse(MODELS[name]))
        return str(program), [(origin_of(op), names_of(op)) for op in program.walk()]

    with_recipes = translated()
    monkeypatch.setattr(graphs, "recipe_of", lambda *_: None)
    assert translated() == with_recipes


def test_a_translator_that_reads_its_inputs_runs_for_each_node(monkeypatch):
    def translate(node: Node):
        return node.one("neg" if node.elements(0) == [1] else "relu", node.input(0))

    translate.__module__ = "symshape.importers"
    monkeypatch.setattr(TRANSLATORS, "find", lambda *_: translate)
    model = parse("g () => (float[] a, float[] b) <float one = {1}, float two = {2}> { a = Abs(one)  b = Abs(two) }")
    assert [op.name for op in symshape.load(model).walk()][-3:-1] == ["sym.neg", "sym.relu"]
