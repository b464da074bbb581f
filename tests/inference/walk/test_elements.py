"""Symbols for the elements of short integer inputs, and for elements that were lost."""

import json

import onnx
import pytest

import symshape
from symshape.cli import main
from tests.importers.onnx.models import assert_exact, grid, outputs_at, parse, session

GRAPH = """g (float[N] x, int64 sr, bool use_cache, int64[2] pair) => (float[?] y)
    <int64 zero = {0}, int64 one = {1}, int64 wide = {16000}, int64[1] front = {0}, float[2] values = {0, 1}> {
    listed = Unsqueeze(sr, front)
    s = Shape(x)  f = Cast<to=1>(s)  e = Exp(f)  lost = Cast<to=7>(e)
    %s }"""
BY_RATE = """is_wide = Equal(sr, wide)
    y = If(is_wide) <then_branch = t () => (float[?] a) { a = Concat<axis=0>(x, x) },
                     else_branch = o () => (float[?] b) { b = Neg(x) }>"""
BY_FLAG = BY_RATE.replace("If(is_wide)", "If(use_cache)")

READERS = {
    "ConstantOfShape": "$ = ConstantOfShape(#)",
    "Expand": "$_one = Constant<value_float=1.0>()  $ = Expand($_one, #)",
    "Range": "$_stop = Squeeze(#)  $ = Range(zero, $_stop, one)",
    "Tile": "$ = Tile(front, #)",
    "TopK": "$, $_at = TopK(x, #)",
    "OneHot": "$ = OneHot(zero, #, values)",
    "Resize": "$ = Resize(values, , , #)",
}


def read(reader, result, operand):
    return READERS[reader].replace("$", result).replace("#", operand) + "\n"


@pytest.mark.parametrize(
    ("nodes", "name", "value"),
    [(BY_RATE, "sr", 16000), (BY_RATE, "sr", 8000), (BY_FLAG, "use_cache", 1), (BY_FLAG, "use_cache", 0)],
)
def test_a_bound_input_picks_the_branch(nodes, name, value, tmp_path, capsys):
    model = parse(GRAPH % nodes)
    onnx.save(model, path := tmp_path / "model.onnx")
    assert main(["infer", str(path), "--bind", f"{name}={value}", "--bind", "N=3", "--format", "json"]) == 0
    (y,) = outputs_at(session(model), model, {"N": 3, name: value})
    assert json.loads(capsys.readouterr().out)["values"]["y"]["shape"] == list(y.shape)


def test_a_bool_cannot_be_bound_to_2():
    with pytest.raises(symshape.ShapeError, match="use_cache"):
        symshape.infer(parse(GRAPH % BY_FLAG), bind={"use_cache": 2})


def test_a_bound_input_meets_the_demands_on_it():
    model = parse(GRAPH % read("TopK", "y", "listed"))
    assert_exact(model, grid(N=range(1, 7), sr=[4]), bind={"sr": 4})


def test_each_element_of_a_vector_has_its_own_symbol():
    model = parse(GRAPH % "m = ConstantOfShape(pair)  y = Identity(x)")
    assert str(symshape.infer(model).type("m")) == "float32[pair_0, pair_1]"
    assert str(symshape.infer(model, bind={"pair_1": 5}).type("m")) == "float32[pair_0, 5]"


@pytest.mark.parametrize(("operand", "kind"), [("listed", "data"), ("lost", "unknown")])
@pytest.mark.parametrize("reader", READERS)
def test_two_readers_of_one_element_get_one_symbol(reader, operand, kind):
    nodes = read(reader, "first", operand) + read("ConstantOfShape", "y", operand)
    analysis = symshape.infer(parse(GRAPH % nodes))
    (size,) = analysis.shape("y")
    assert analysis.shape("first") == (size,)
    assert analysis.symbols[size].kind == kind


def test_one_computation_that_is_written_twice_gives_one_symbol():
    nodes = "a = Add(lost, one)  b = Add(one, lost)  first = ConstantOfShape(a)  y = ConstantOfShape(b)"
    analysis = symshape.infer(parse(GRAPH % nodes))
    assert analysis.shape("first") == analysis.shape("y")


def test_different_elements_get_different_symbols():
    analysis = symshape.infer(
        parse(GRAPH % "a = Mul(lost, lost)  first = ConstantOfShape(a)  y = ConstantOfShape(lost)")
    )
    assert analysis.shape("first") != analysis.shape("y")
