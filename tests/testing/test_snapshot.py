"""Every snapshot that is written reads back as it was, and then differs in nothing from its program."""

from dataclasses import replace
from pathlib import Path

import onnx.parser
import pytest

from symshape.testing.comparison import compare
from symshape.testing.options import Options
from symshape.testing.recording import take_snapshot
from symshape.testing.snapshot import read_snapshot
from tests.cli.programs import function, relu_model
from tests.programs import read

RULES = sorted((Path(__file__).parents[2] / "rules").glob("*.mlir"))


def from_onnx(text):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 18, "ai.onnx.ml": 3, "vendor": 1]> {text}')


def assert_reads_back(program, folder, **options):
    taken = take_snapshot(program, Options(**options, all_values=True))
    (folder / "s.json").write_text(taken.text(), encoding="utf-8")
    recorded = read_snapshot(folder / "s.json")
    assert recorded.text() == taken.text()
    assert compare(recorded, replace(taken, options=Options())) == []  # other options rule out the shortcut


@pytest.mark.parametrize("path", RULES, ids=lambda path: path.stem)
def test_the_rule_books_programs(path, tmp_path):
    assert_reads_back(path, tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "g (float[N] x) => (optional(float[N]) y) { y = Optional<type = float[N]>() }",
        "g (float[N] x) => (optional(float[Q]) y) { y = Optional<type = float[Q]>() }",
        "g (float[N] x) => (optional(seq(float[])) y) { s = SequenceConstruct(x, x)  y = Optional(s) }",
        "g (optional(float[N]) x) => (optional(float[N]) y, bool b) { y = Identity(x)  b = OptionalHasElement(x) }",
        "g (float[N] x) => (seq(float[]) y) { y = SequenceEmpty() }",
        "g (seq(float[]) x) => (seq(float[]) y, int64 n) { y = Identity(x)  n = SequenceLength(x) }",
        "g (float[] x, float[N] w) => (seq(float[]) y) { y = SequenceConstruct(x, w) }",
        "g (float[N] x) => (seq(float[]) y) <int64 k = {3}> { y = SplitToSequence(x, k) }",
        "g (map(int64, float[]) x) => (map(int64, float[]) y) { y = Identity(x) }",
        "g (float[N, 2] x) => (seq(map(int64, float[])) y) { y = ai.onnx.ml.ZipMap<classlabels_int64s = [0, 1]>(x) }",
        "g (float[N] x) => (float[] y, float[?] z) { y, z = vendor.Odd(x) }",
        "g (float[N, M] x) => (float[] y) { y = Squeeze(x) }",
        "g (float[N] x) => (int64[1] y, int64[1] y) { n = Shape(x)  y = Neg(n) }",
        'g (float[0] x) => (int64[0] y, string[1] z) { y = Cast<to = 7>(x)  z = Constant<value_strings = ["a"]>() }',
    ],
)
def test_odd_types(text, tmp_path):
    assert_reads_back(from_onnx(text), tmp_path)


@pytest.mark.parametrize("name", ["a: b", "a: ", ": ", " a ", "a\nb", "\x1b[0m\x00", "<<<<<<< HEAD", "a\u2028b", "名"])
def test_odd_names(name, tmp_path):
    model = onnx.load_from_string(relu_model([name], source=name, result=name + name))
    model.graph.node.append(onnx.helper.make_node(name, [name], ["z"], domain="vendor"))
    assert_reads_back(model, tmp_path)


@pytest.mark.parametrize("bind", [{}, {"flag": 1}, {"flag": 0, "sizes_1": 3}])
def test_elements_of_inputs(bind, tmp_path):
    text = function(
        "%x: float32[N, 1], %flag: bool[], %sizes: int64[2]",
        "%y = sym.if %flag { %wide = sym.expand %x, %sizes  sym.yield %wide } else { sym.yield %sizes }",
    )
    assert_reads_back(read(text), tmp_path, bind=bind)
