"""`symshape infer` and `symshape explain`."""

import json
import re
import sys
from pathlib import Path

import onnx
import pytest
from onnx import helper

import symshape
from symshape.ir import REGISTRY
from tests.cli.programs import CONTRADICTION, PRODUCT, function, model, relu_model

TABLE = """\
Inputs
  x  float32  [B, M, K]
  w  float32  [B, K2, N]

Outputs
  y  bool     [B, M, N]

Constraints (exact)
  K == K2  required by bmm 'product' at p.mlir:2:3
"""
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
FOREIGN = model([helper.make_node("Fused", ["x"], ["y"], domain="vendor")], {"x": ["batch size", None]})


def test_the_table(cli, write):
    assert cli("infer", write("p.mlir", PRODUCT)) == (0, TABLE, "")
    assert "Values\n  product  float32  [B, M, N]   bmm" in cli("infer", "p.mlir", "--all").out


def test_colour_is_for_terminals_that_want_it(cli, write, monkeypatch):
    coloured = cli("infer", write("p.mlir", PRODUCT), terminal=True).out
    assert coloured != TABLE and COLOUR.sub("", coloured) == TABLE
    assert cli("infer", "p.mlir", "-o", "table.txt", terminal=True).out == ""
    assert Path("table.txt").read_text() == TABLE
    monkeypatch.setenv("NO_COLOR", "1")
    assert cli("infer", "p.mlir", terminal=True).out == TABLE


def test_nothing_is_cut_short_and_wide_letters_line_up(cli, write):
    long = "s" * 300
    assert f"[{long}]" in cli("infer", write("a.onnx", relu_model([long], source=long))).out
    assert (
        "  输入  float32  [3]\n\nOutputs\n  y     float32" in cli("infer", write("b.onnx", relu_model([3], "输入"))).out
    )


def test_symbols_that_need_a_word_get_one(cli, write):
    out = cli("infer", write("a.onnx", FOREIGN)).out
    assert "called 'batch size' in the file" in out and "unnamed in the file" in out and "Warnings\n  gave up at" in out
    out = cli("infer", write("b.mlir", function("%x: float32[N]", "%y = sym.nonzero %x"))).out
    assert "depends on the data, from nonzero 'y'" in out and "known from nonzero 'y'" in out


def test_strict_fails_only_on_what_is_unknown(cli, write):
    assert cli("infer", write("a.onnx", FOREIGN)).status == 0
    status, _, err = cli("infer", "a.onnx", "--strict")
    assert (status, err) == (1, "not fully known: y\n")
    assert cli("infer", write("b.mlir", function("%x: float32[N]", "%y = sym.nonzero %x")), "--strict").status == 0


def test_json_is_the_report_and_warnings_stay_out_of_it(cli, write):
    _, out, err = cli("infer", write("a.onnx", FOREIGN), "--format", "json")
    assert json.loads(out) == symshape.infer("a.onnx").to_dict() and err.startswith("warning: gave up")
    cli("infer", "a.onnx", "-o", "report.JSON")
    assert Path("report.JSON").read_text() == out


def test_users_facts(cli, write):
    options = "--bind", "B=8,M=2", "--assume", "N <= 4", "--input", "x=B,M,16", "--format", "json"
    report = json.loads(cli("infer", write("p.mlir", PRODUCT), *options).out)
    assert [report["values"][name]["shape"] for name in "wy"] == [[8, 16, "N"], [8, 2, "N"]]
    assert "N <= 4" in [constraint["expr"] for constraint in report["constraints"]]


def test_typed_text_keeps_the_facts_that_its_types_rest_on(cli, write):
    cli("infer", write("p.mlir", PRODUCT), "--bind", "B=8", "-o", "typed.mlir")
    assert ": bool[8, M, N]" in Path("typed.mlir").read_text()
    analysis = symshape.infer("typed.mlir")
    assert analysis.prove("B == 8") and analysis.warnings == []


def test_the_constraint_graph(cli, write):
    out = cli("infer", write("p.mlir", PRODUCT), "--format", "dot").out
    assert out.startswith("digraph") and 'label="K == K2"' in out


def test_the_page_is_chosen_by_format_or_by_extension(cli, write):
    out = cli("infer", write("p.mlir", PRODUCT), "--format", "html").out
    assert out.startswith("<!doctype html>") and '"K == K2"' in out
    assert cli("infer", "p.mlir", "-o", "report.html").status == 0
    assert Path("report.html").read_text() == out


@pytest.mark.parametrize("output", ["shaped.onnx", "a.onnx"])
def test_an_onnx_output_is_the_model_with_its_shapes(cli, write, output):
    assert cli("infer", write("a.onnx", relu_model(["N", 3])), "-o", output).status == 0
    dims = onnx.load(output).graph.output[0].type.tensor_type.shape.dim
    assert [dim.dim_param or dim.dim_value for dim in dims] == ["N", 3]


def test_a_contradiction_exits_1_and_is_data_too(cli, write):
    status, out, err = cli("infer", write("c.mlir", CONTRADICTION))
    assert (status, out) == (1, "") and "'far'" in err and "'near'" in err
    status, out, _ = cli("infer", "c.mlir", "--format", "json")
    (found,) = json.loads(out)["contradictions"]
    assert status == 1 and "'far'" in found["source"] and found["causes"][0]["expr"] == "K == 3"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "usage: symshape"),
        (["infr"], "invalid choice"),
        (["infer"], "FILE"),
        (["infer", "absent.onnx"], "absent.onnx: no such file"),
        (["infer", "."], "is a folder"),
        (["infer", "p.mlir", "--bind", "B"], "such as batch=8"),
        (["infer", "p.mlir", "--bind", "B=-1"], "such as batch=8"),
        (["infer", "p.mlir", "--bind", "B=1", "--bind", "B=2"], "twice"),
        (["infer", "p.mlir", "--bind", "k2=1"], "did you mean 'K2'"),
        (["infer", "p.mlir", "--assume", "B = 1"], "write == for equality"),
        (["infer", "p.mlir", "--assume", "__import__('os')"], "column"),
        (["infer", "p.mlir", "--input", "B,3"], "such as x=B,3,H,W"),
        (["infer", "p.mlir", "--input", "xx=3"], "did you mean 'x'"),
        (["infer", "p.mlir", "-o", "a.onnx"], "only for an ONNX model"),
        (["infer", "p.mlir", "-o", "p.mlir", "--format", "json"], "would overwrite p.mlir"),
        (["infer", "p.mlir", "-o", "absent/a.json"], "cannot write"),
        (["infer", "p.mlir", "--plugin", "absent_ops"], "cannot load the plugin absent_ops"),
        (["infer", "p.mlir", "--plugin", "absent.py"], "no such file"),
        (["explain", "p.mlir", "prodct:0"], "did you mean 'product'"),
        (["explain", "p.mlir", "y:3"], "3"),
        (["lower", "p.mlir", "-o", "p.mlir"], "would overwrite"),
    ],
)
def test_a_mistake_exits_2_and_says_what_it_is(cli, write, monkeypatch, arguments, said):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("p.mlir", PRODUCT)
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "") and said in err
    assert Path("p.mlir").read_text() == PRODUCT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["-", "my model.MLIR", "model.txt", "größe"])
def test_text_as_people_save_it(cli, write, name, encoding):
    data = f"// größe\n\n{PRODUCT}".replace("  ", "\t").replace("\n", "\r\n").encode(encoding)
    status, out, _ = cli("infer", name if name == "-" else write(name, data), stdin=data)
    assert status == 0 and out.partition(" at ")[0] == TABLE.partition(" at ")[0]


@pytest.mark.parametrize("name", ["-", "model.ONNX", "model.pb"])
def test_a_model_is_known_by_its_contents(cli, write, name):
    data = relu_model(["N"])
    assert "y  float32  [N]" in cli("infer", name if name == "-" else write(name, data), stdin=data).out


@pytest.mark.parametrize(
    ("name", "contents", "said"),
    [
        ("a.onnx", relu_model(["N"])[:-20], "truncated"),
        ("a.json", '{"base_code": {"magic": "pi', "truncated"),
        ("a.mlir", PRODUCT[:70], "truncated"),
        ("a.json", '{"hidden_size": 8}', "not a program"),
        ("a.mlir", relu_model(["N" * 200]), "not text"),
    ],
    ids=lambda given: str(given)[:12],
)
def test_a_wrong_file_is_named(cli, write, name, contents, said):
    status, _, err = cli("infer", write(name, contents))
    assert status == 2 and name in err and said in err


@pytest.mark.parametrize(
    "command",
    [
        *(f"infer --format {name}" for name in ("json", "mlir", "dot", "html")),
        *("infer --all --strict", "infer --input z=1", "infer --bind q=1"),
        *("explain y", "check --update", "lower", "run"),
    ],
)
@pytest.mark.parametrize("second", ["Relu", "Foreign", "Clash"])
def test_a_name_never_becomes_an_escape(cli, write, command, second):
    name = "[red]\x1b]0;title\x07\x9b2J\u202e\r"
    nodes = {
        "Relu": helper.make_node("Relu", [name + "t"], ["y"], name),
        "Foreign": helper.make_node(name, [name + "t"], ["y"], name, domain="vendor"),
        "Clash": helper.make_node("MatMul", [name + "t", "w"], ["y"], name),
    }
    first = helper.make_node("Relu", [name], [name + "t"], name)
    path = write(f"{name}.onnx", model([first, nodes[second]], {name: [name, 3], "w": [4, 4]}))
    verb, *options = command.split()
    _, out, err = cli(verb, path, *options, terminal=True)
    assert (text := COLOUR.sub("", out + err)) and text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("asked", "starts"), [("dense:0", ["dense:0:0", "dense:0:1"]), ("dense:0:1", ["dense:0:1"]), ("%x:-2", ["x:0"])]
)
def test_explain_tells_a_name_with_a_colon_from_an_axis(cli, write, asked, starts):
    status, out, _ = cli("explain", write("a.onnx", relu_model(["N", "M"], result="dense:0")), asked)
    assert status == 0 and re.findall(r"^(\S+) is ", out, re.MULTILINE) == starts


PLUGIN = '''\
from symshape import Tensor, op

@op
def doubled(cx, x):
    """Twice as long."""
    return Tensor(x.dtype, [2 * x.shape[0]])
'''


@pytest.mark.parametrize("given", [["--plugin", "my_ops.py"], ["--plugin", "my_ops", "--plugin", "my_ops.py"], []])
def test_a_plugin_comes_from_a_file_a_module_or_an_entry_point(cli, write, monkeypatch, tmp_path, given):
    write("my_ops.py", PLUGIN)
    monkeypatch.setattr(sys, "path", list(sys.path))
    if not given:
        write("my_ops-1.dist-info/METADATA", "Name: my_ops\nVersion: 1\n")
        write("my_ops-1.dist-info/entry_points.txt", "[symshape.plugins]\nmine = my_ops\n")
        monkeypatch.syspath_prepend(tmp_path)
    try:
        assert "[2*N]" in cli("infer", write("p.mlir", function("%x: float32[N]", "%y = sym.doubled %x")), *given).out
    finally:
        REGISTRY.pop("doubled", None)
        sys.modules.pop("my_ops", None)


def test_a_broken_plugin_is_named_with_its_line(cli, write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    status, _, err = cli("infer", write("p.mlir", PRODUCT), "--plugin", write("json.py", "import json\n1 / 0\n"))
    assert status == 2 and "json.py:2: ZeroDivisionError" in err


def test_ctrl_c_ends_quietly(cli, write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    write("report.json", "old")
    assert cli("infer", write("p.mlir", PRODUCT), "-o", "report.json") == (130, "", "")
    assert Path("report.json").read_text() == "old"
