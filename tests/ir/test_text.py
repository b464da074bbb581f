import random
import re
from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape import ops
from symshape.inference.retype import retype
from symshape.ir import Builder
from symshape.ir.provenance import node_label
from symshape.ir.syntax.program import parse_program, print_program
from symshape.ir.syntax.types import parse_type

EXAMPLE = re.search(r"```mlir\n(.*?)```", (Path(__file__).parents[2] / "ir/README.md").read_text(), re.DOTALL)[1]
LOOP = """
sym.func @main(%x: float32[N, 2], %k: int64[K]) {
  %limit = sym.sizes {value = dim(K)}
  %go = sym.constant {value = array(bool[], true)}
  %last, %all = sym.loop %limit, %go, %x (%i, %now) {
    %next = sym.concat %now, %x
    sym.yield %go, %next, %x
  }
  %stücke:2 = sym.split %last {parts = 2, axis = 1}  // not sym.concat
  sym.return %stücke#1, %all
}
"""


def shapes(program):
    return {name: value["shape"] for name, value in symshape.infer(program).to_dict()["values"].items()}


def awkward_program():
    builder = Builder()
    x = builder.input('in:0 "größe"', parse_type("float32[größe, 4]"))
    builder.stand_for(node_label("Pad", "ödd\nname"))
    weights = builder.constant(np.random.default_rng(0).standard_normal((4, 70)), "float32")
    padded = builder.one("pad", x, builder.constant([1, 2]), None, builder.constant([0]), mode="edge")
    edge_cases = builder.constant([1e-30, -np.inf, np.nan, 0.1], "float32")
    return builder.finish([builder.one("matmul", builder.one("add", padded, edge_cases), weights)])


@pytest.mark.parametrize("build", [lambda: parse_program(EXAMPLE), lambda: parse_program(LOOP), awkward_program])
@pytest.mark.parametrize("typed", [False, True])
def test_printing_then_parsing_gives_the_same_program(build, typed):
    program = build()
    if typed:
        retype(symshape.infer(program))
    text = print_program(program)
    again = parse_program(text)
    again.verify()
    assert again.is_structurally_equivalent(program)
    assert print_program(again) == text
    assert list(shapes(again).values()) == list(shapes(program).values())
    assert symshape.infer(again).inputs == symshape.infer(program).inputs


def test_the_reference_example():
    found = shapes(parse_program(EXAMPLE))
    assert found["h/product"] == ["B", "L", 64]
    assert found["y"] == ["B", "L // 2 if L >= 513 else L", 128]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%y = sym.rellu %x", r"m.mlir:2:8: there is no op sym.rellu; did you mean 'sym.relu'"),
        ("%y = sym.relu %xx", r"m.mlir:2:17: %xx is not defined; did you mean '%x'"),
        ("%y = sym.relu %x : flaot32[N]", r"m.mlir:2:22: expected a dtype.*did you mean 'float32'"),
        ("%y = sym.relu %x : float32[N / 2]", r"m.mlir:2:32: .*write //"),
        ("%y = sym.concat %x {axes = 0}", r"m.mlir:2:\d+: concat has no attribute 'axes'; did you mean 'axis'"),
        ('%y = sym.concat %x {axis = "0"}', r"m.mlir:2:\d+: concat's axis must be int"),
        ("%y = sym.bmm %x", r"m.mlir:2:\d+: bmm needs its operand 'y'"),
        ("%y = sym.constant {value = array(int64[3], [1, 2])}", r"m.mlir:2:30: these are not the elements"),
        ("%y = sym.sizes {value = dim(NN)}", r"m.mlir:2:3.*no symbol 'NN'; did you mean 'N'"),
        ("y = sym.relu %x", r"m.mlir:2:3: a value's name starts with %"),
        ("%y = sym.relu(%x)", r"m.mlir:2:16: operands are written without brackets"),
        ("%y = sym.add %x %x", r"m.mlir:2:19: expected ',' between operands"),
        ("%y, %z = sym.relu %x", r"m.mlir:2:\d+: relu has 1 result, not 2"),
        ("%y = sym.relu %x : f32[N]", r"m.mlir:2:22: expected a dtype.*did you mean 'float32'"),
        ("%y = sym.relu %x : float32[N  // rows\n]", r"m.mlir:2:33: this // could be a division or a comment"),
        ("%y = sym.concat %x {axis = 0, axis = 1}", r"m.mlir:2:33: the attribute 'axis' is given twice"),
        ("%y = sym.concat %x {axis: 0}", r"m.mlir:2:27: expected '='"),
        ('%y = sym.cast %x {dtype = "bool"}', r"m.mlir:2:\d+: cast has no attribute 'dtype'; it has to, "),
        ("%y = sym.constant {value = [1.0]}", r"m.mlir:2:\d+: constant's value must be an array, such as"),
        ("%y = sym.if %x { sym.return %x } else { sym.yield %x }", r"m.mlir:2:18: a branch .* must end in sym.yield"),
        ("sym.assume(abs(N) > 1)", r"m.mlir:2:17: there is no function 'abs'"),
        ("sym.assume(N > 1 && N < 9)", r"m.mlir:2:20: .*write 'and'"),
        ("# a note", r"m.mlir:2:3: a comment starts with //"),
        ("/* a note */", r"m.mlir:2:3: a comment starts with //"),
        ("[", r"m.mlir:2:3: expected an op or '}'"),
    ],
)
def test_errors_give_the_position(line, message):
    with pytest.raises(symshape.InputError, match=message):
        symshape.infer(parse_program(f"sym.func @main(%x: float32[N]) {{\n  {line}\n  sym.return %y\n}}", "m.mlir"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sym.func @main(%x: bool[]) {\n  %y = sym.identity %x\n}", "1:28: a function must end in sym.return"),
        ("sym.func @main() {}", "1:18: a function must end in sym.return"),
        ("sym.func @main(%x: bool[]) -> bool[] { sym.return %x }", "1:28: a function's result types are inferred"),
        ("sym.func @main(%x: bool[]) { sym.return %x : bool[] }", "1:44: only results have their types written"),
        ("sym.func @main(x: bool[]) {}", "1:16: expected a parameter"),
        ("sym.func main() {}", "1:10: expected the function's name"),
        ("// nothing yet", "expected a function"),
    ],
)
def test_a_malformed_function_is_named(text, message):
    with pytest.raises(symshape.InputError, match=message):
        parse_program(text)


HAND_TYPED = """
sym.func @main(
  %x: float32[  // the input
    N,          // rows, one per sample (any number)
    2 * (C // 2),
  ],
) {
  // %unused =
  sym.assume(N >= 1 and  // see "sym.split"
             C >= 2)
  %left,  // not %other
  %right  // the rest
    =

    call @halves(%x,)
  %y =  // a comment
    sym.leaky_relu %left {alpha = 1e-2,}
  sym.return %y, %right
}
sym.func @halves(%v) { %a, %b = sym.split %v {parts = 2, axis = 1} sym.return %a, %b }
"""


def test_comments_line_breaks_and_trailing_commas_are_free():
    program = parse_program(HAND_TYPED)
    found = shapes(program)
    assert found["y"] == found["right"] == ["N", "C // 2"]
    assert "{alpha = 0.01}" in print_program(program)


def test_a_written_type_that_cannot_hold_is_a_contradiction(tmp_path):
    (path := tmp_path / "m.mlir").write_text(
        "sym.func @main(%x: float32[N]) {\n  %y = sym.relu %x : float32[N + 1]\n  sym.return %y\n}"
    )
    with pytest.raises(symshape.ShapeError, match=r"m.mlir:2:3: its result is written as float32\[N \+ 1\]"):
        symshape.infer(path)


def test_an_op_that_xdsl_does_not_define_is_read_in_generic_form():
    program = parse_program("""
        func.func @main(%x: tensor<?x4xf32>) -> tensor<4x?xf32> {
          %y = "tosa.transpose"(%x) {perms = array<i32: 1, 0>} : (tensor<?x4xf32>) -> tensor<4x?xf32>
          func.return %y : tensor<4x?xf32>
        }""")
    found = shapes(program)
    assert found["y"] == found["x"][::-1]


@pytest.mark.parametrize(("written", "is_stale"), [("NN", True), ("2*NN", True), ("_", False), ("N", False)])
def test_a_misspelt_symbol_in_a_written_type_gets_a_warning(written, is_stale):
    text = f"sym.func @main(%x: float32[N]) {{ %y = sym.relu %x : float32[{written}] sym.return %y }}"
    expected = [f"stale shape: 'y' is written as float32[{written}], but is float32[N]"]
    assert symshape.infer(parse_program(text)).warnings == (expected if is_stale else [])


def test_a_traced_program_prints_and_parses():
    program = symshape.trace(lambda x: ops.reshape(x[:, 1:] * 2, [x.size(0), -1, 2]), x="float32[B, 9]")
    assert parse_program(print_program(program)).is_structurally_equivalent(program)
    assert shapes(program)["reshape"] == ["B", 4, 2]


@pytest.mark.parametrize("seed", range(4))
def test_mutated_text_gives_a_result_or_one_of_our_errors(seed):
    rng, outcomes = random.Random(seed), set()
    for _ in range(120):
        tokens = re.findall(r"\w+|\s+|.", rng.choice((EXAMPLE, LOOP)))
        for _ in range(rng.randint(1, 2)):
            replacement = rng.choice((*rng.sample(tokens, 4), "", "-1", "0", "9" * 30, "[", "none", "%x", "é"))
            tokens[rng.randrange(len(tokens))] = replacement
        try:
            outcomes.add(symshape.infer(parse_program("".join(tokens))).to_dict()["format"])
        except symshape.SymshapeError as error:
            outcomes.add(type(error))
    assert {1, symshape.InputError} <= outcomes
