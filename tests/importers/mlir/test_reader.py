"""MLIR's text as producers print it, as people save it, and damaged."""

import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape import InputError, LimitError
from symshape.cli import main
from symshape.importers.mlir import Reader
from symshape.importers.mlir_text import is_foreign

EXAMPLES = [path for path in (Path(__file__).parents[3] / "examples").glob("*.mlir") if "func.func" in path.read_text()]
PROGRAM = """#map = affine_map<(d0, d1) -> (d0, d1)>
module @m attributes {some.flag = true} {
  func.func @main(%x: tensor<?x2xf32> loc(unknown), %y: tensor<?x2xf32>) -> (tensor<?x2xf32> {note = "a \\"b\\""}) {
    %w = arith.constant dense_resource<weights> : tensor<2x2xf32>
    %sum = call @add(%x, %y) : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32> // a comment
    %z = stablehlo.dot_general %sum, %w, contracting_dims = [1] x [0]
      : (tensor<?x2xf32>, tensor<2x2xf32>) -> tensor<?x2xf32>
    %r = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]}
        ins(%z : tensor<?x2xf32>) outs(%x : tensor<?x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %negated = arith.negf %in : f32
      linalg.yield %negated : f32
    } -> tensor<?x2xf32>
    return %r : tensor<?x2xf32>
  }
  func.func private @add(%a: tensor<?x2xf32>, %b: tensor<?x2xf32>) -> tensor<?x2xf32> {
    %0 = "stablehlo.add"(%a, %b) : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32> loc(#loc1)
    return %0 : tensor<?x2xf32>
  }
}
#loc1 = loc("block/add"(#loc2))
#loc2 = loc(callsite("model.py":7:16 to :38 at "train.py":1:1))
{-#
  dialect_resources: { builtin: { weights: "0x040000000000803F000000000000000000000040" } }
#-}
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "p.mlir"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_program_infers_and_runs(saved, newline, encoding):
    path = saved(PROGRAM.replace("\n", newline), encoding)
    (constraint,) = symshape.infer(path).constraints
    assert (constraint.expr, constraint.source) == ("x_0 == y_0", "stablehlo.add 'block/add' at model.py:7:16")
    ones = np.ones((3, 2), np.float32)
    np.testing.assert_array_equal(symshape.compile(path)(ones, ones)[0], [[-2, -4]] * 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dense<0xFF800000> : tensor<2xf32>", [-np.inf] * 2),
        ("dense<[[1, 255]]> : tensor<1x2xi8>", [[1, -1]]),
        ('dense<"0x0100FFFF"> : tensor<2xi16>', [1, -1]),
        ('dense<"0x05"> : tensor<3xi1>', [True, False, True]),
        ("dense<[(1.0,2.0)]> : tensor<1xcomplex<f32>>", [1 + 2j]),
        ("dense<> : tensor<0xi32>", []),
    ],
)
def test_dense_elements(text, expected):
    assert Reader(text, "").attribute().load().tolist() == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%sum, %w", "%sun, %w", r"p\.mlir:6:32: this value is not defined"),
        ("call @add", "call @ad", r"p\.mlir:5:5: there is no function @ad.*add"),
        ("(%a, %b) : (tensor<?x2xf32>,", "(%a, %b) : (tensor<?x3xf32>,", "%a was defined with another type"),
        ('"stablehlo.add"(%a, %b)', "call @add(%a, %b)", "may not call itself"),
        ("arith.negf", "vendor.negf", "the syntax of vendor.negf is not known"),
    ],
)
def test_an_error_names_its_place_and_cause(saved, old, new, message):
    with pytest.raises(InputError, match=message) as raised:
        symshape.infer(saved(PROGRAM.replace(old, new)))
    assert "sym." not in str(raised.value)


def test_an_op_without_a_translation_is_unchecked_and_keeps_its_static_sizes(saved):
    analysis = symshape.infer(saved(PROGRAM.replace('"stablehlo.add"', '"vendor.add"')))
    assert (analysis.dtype("sum"), analysis.shape("sum")[1]) == ("float32", 2)
    assert analysis.unchecked[0].reason == "there is no rule for vendor.add"


def test_an_unranked_tensor_is_read_and_its_rank_found(saved):
    types = "(tensor<?xf32>) -> tensor<*xf32>"
    custom = f"func.func @main(%x: tensor<?xf32>) {{ %y = tosa.abs %x : {types} return }}"
    generic = f"""func.func @main(%x: tensor<?xf32>) {{ %z = "tosa.abs"(%x) : {types}
        %y = "tosa.reduce_sum"(%z) <{{axis = 0 : i32}}> : (tensor<*xf32>) -> tensor<*xf32> func.return }}"""
    assert str(symshape.infer(saved(custom)).type("y")) == "float32[x_0]"
    assert symshape.infer(saved(generic)).shape("y") == (1,)


def test_a_string_neither_hides_an_op_of_ours_nor_passes_for_one(saved):
    assert not is_foreign('func.func @main(%x: f32) attributes {a = "b://c"} { %y = "sym.relu"(%x) : (f32) -> f32 }')
    assert symshape.infer(saved(PROGRAM.replace("model.py", "sym.py"))).outputs == ["r"]


@pytest.mark.parametrize("deep", ["[" * 5000, "tensor<" * 5000 + ">" * 5000, "{a = " * 5000])
def test_deep_nesting_is_refused(saved, deep):
    with pytest.raises(LimitError):
        symshape.infer(saved(PROGRAM.replace("true", deep)))


def test_bytecode_without_jaxlib_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jaxlib.mlir", None)
    (path := tmp_path / "p.mlirbc").write_bytes(b"ML\xefR\x0dStableHLO_v1.15.0\0")
    with pytest.raises(InputError, match="pip install jaxlib"):
        symshape.infer(path)


def test_load_keeps_the_ops_that_xdsl_reads_and_the_file_is_never_replaced_by_its_translation(saved):
    text = "func.func @main(%x: f32) -> f32 {\n %y = arith.negf %x : f32\n func.return %y : f32\n}"
    path = saved(text)
    module = symshape.load(path)
    assert "arith.negf" in [op.name for op in module.walk()]
    assert symshape.compile(module)(np.float32(2)) == (-2,)
    assert main(["infer", str(path), "-o", str(path)]) == 2
    assert path.read_text() == text


def damaged(text, rng):
    tokens = re.findall(r"\s+|\w+|.", text)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.choice([0, 1, 1, 3])] = rng.choice([[], [rng.choice(tokens)], ["-1"], ["9" * 30], ["0"]])
    return "".join(tokens)


@pytest.mark.parametrize("seed", range(10))
def test_damaged_text_gives_a_report_or_an_error_of_ours(saved, seed):
    rng = random.Random(seed)
    refused = 0
    for text in [PROGRAM] * 30 + [path.read_text() for path in EXAMPLES] * 10:
        try:
            symshape.infer(saved(damaged(text, rng))).to_dict()
        except symshape.SymshapeError:
            refused += 1
    assert refused > 10
