"""`symshape check`."""

import json
import random
from pathlib import Path

import pytest
from onnx import TensorProto, helper

from symshape.cli import main
from tests.cli.programs import CONTRADICTION, PRODUCT, function, model, relu_model

SNAPSHOT = """\
{
  "format": 1,
  "inputs": [
    "x: float32[B, M, K]",
    "w: float32[B, K2, N]"
  ],
  "outputs": [
    "y: bool[B, M, N]"
  ],
  "constraints": [
    "required: K == K2"
  ],
  "unchecked": []
}
"""
ENGINE_MAY_HAVE_CHANGED = "the engine, not the model, may have changed"
NARROWER = PRODUCT.replace("  %y =", "  sym.assume(M <= 512)\n  %y =")
MASKED = function("%x: float32[N, 3]", "%found = sym.nonzero %x", "%y = sym.concat %found, %found {axis = 1}")


def test_from_no_snapshot_to_a_regression_and_back(cli, write):
    path, snapshot = write("p.mlir", PRODUCT), Path("p.mlir.shapes.json")
    status, out, _ = cli("check", path)
    assert status == 1 and "missing" in out and "--update" in out and not snapshot.exists()
    assert cli("check", path, "--update") == (0, "written   p.mlir\n", "") and snapshot.read_text() == SNAPSHOT
    assert (
        cli("check", path) == cli("check", snapshot) == cli("check", path, "--update") == (0, "ok        p.mlir\n", "")
    )

    write("p.mlir", NARROWER)
    status, out, _ = cli("check", path)
    assert status == 1 and "runs at M=513 in the snapshot, now assumes M <= 512" in out
    assert snapshot.read_text() == SNAPSHOT
    assert cli("check", path, "--update").out.startswith("updated") and cli("check", path).status == 0

    write("p.mlir", PRODUCT)
    status, out, _ = cli("check", path)
    assert status == 0 and "gain: now runs at M=513" in out and "--update" in out


def test_moved_lines_and_new_symbol_names_are_no_change(cli, write):
    cli("check", write("p.mlir", PRODUCT), "--update")
    assert cli("check", write("p.mlir", "\n\n" + PRODUCT.replace("M", "rows").replace("K2", "K"))).out.startswith("ok")


def test_a_snapshot_keeps_its_options(cli, write):
    path = write("a.onnx", relu_model([1, 3]))
    cli("check", path, "--update", "--input", "x=B,N", "--bind", "N=3", "--assume", "B<=8", "--all")
    text = Path("a.onnx.shapes.json").read_text()
    assert json.loads(text)["options"] == {
        "assume": ["B <= 8"], "bind": {"N": 3}, "inputs": {"x": "B, N"}, "all_values": True,
    }  # fmt: skip
    assert cli("check", path).out == cli("check", path, "--update").out == "ok        a.onnx\n"
    assert "runs at B=5 in the snapshot" in cli("check", path, "--assume", "B <= 4").out
    status, out, _ = cli("check", write("a.onnx", relu_model([1, 3], source="image")))
    assert status == 2 and "the snapshot's options: --assume 'B <= 8' --bind N=3 --input 'x=B, N'" in out


@pytest.mark.parametrize(("given", "shape"), [("NxM,", "NxM"), ("batchx3,", "batchx3"), ("NxM", "N, M"), ("", "")])
def test_a_snapshot_keeps_the_rank_that_is_given(cli, write, given, shape):
    path = write("a.onnx", relu_model([1, 3]))
    assert cli("check", path, "--update", "--input", f"x={given}").status == 0
    assert json.loads(Path("a.onnx.shapes.json").read_text())["inputs"] == [f"x: float32[{shape}]"]
    assert cli("check", path).out == "ok        a.onnx\n"


def of_first_release(shape, result, **others):
    ends = {"inputs": [f"x: float32[{shape}]"], "outputs": [f"y: float32[{result}]"]}
    return json.dumps({"format": 1, **ends, "constraints": [], **others})


def test_a_lone_name_in_the_first_releases_options_is_one_size(cli, write):
    write("a.onnx.shapes.json", of_first_release("NxM", "NxM", options={"inputs": {"x": "NxM"}}))
    assert cli("check", write("a.onnx", relu_model([1]))).out == "ok        a.onnx\n"


def test_a_limit_that_the_first_release_missed_is_put_down_to_the_engine(cli, write):
    pool = helper.make_node("MaxPool", ["x"], ["y"], kernel_shape=[3], strides=[2])
    write("a.onnx.shapes.json", of_first_release("1, 1, N", "1, 1, (N - 1) // 2", constraints=["required: N >= 1"]))
    status, out, _ = cli("check", write("a.onnx", model([pool], {"x": [1, 1, "N"]})))
    assert status == 1 and "now assumes" in out and ENGINE_MAY_HAVE_CHANGED in out


def test_an_input_that_loses_its_default_is_a_regression(cli, write):
    def program(*defaults):
        join = helper.make_node("Concat", ["x", "w"], ["y"], axis=0)
        return write("a.onnx", model([join], {"x": ["N"], "w": ["K"]}, initializers=defaults))

    default = helper.make_tensor("w", TensorProto.FLOAT, [1], [0.0])
    cli("check", program(default), "--update")
    status, out, _ = cli("check", program())
    assert status == 1 and "the input w had a default, and must now be given" in out

    cli("check", program(), "--update")
    assert cli("check", program(default)).out.startswith("improved")

    write("a.onnx.shapes.json", of_first_release("N", "N + 1"))
    assert ENGINE_MAY_HAVE_CHANGED in cli("check", program(default)).out


def test_inner_values_are_compared_on_request(cli, write):
    def program(axis):
        return function("%x: float32[N, N]", f"%inner = sym.concat %x, %x {{axis = {axis}}}", "%y = sym.isnan %x")

    cli("check", write("ends.mlir", program(0)), "--update")
    cli("check", write("all.mlir", program(0)), "--update", "--all")
    assert cli("check", write("ends.mlir", program(1))).status == 0
    assert "dim 0 of inner was 2*N, now N" in cli("check", write("all.mlir", program(1))).out


def test_a_folder_is_searched_and_one_failure_stops_nothing(cli, write):
    write("models/a.mlir", PRODUCT)
    write("models/deep/b.ONNX", relu_model(["N"]))
    for name, contents in {"config.json": "{}", "broken.json": "{", "notes.txt": "", ".cache/c.mlir": "?"}.items():
        write(f"models/{name}", contents)
    assert cli("check", "models", "--update").out.endswith("2 programs: 2 written\n")
    write("models/a.mlir", CONTRADICTION)
    status, out, _ = cli("check", "models")
    assert status == 1 and "'far'" in out and out.endswith("2 programs: 1 broken, 1 ok\n")
    write("models/cut.json", '{"base_code": {"magic": "pir"')
    status, out, _ = cli("check", "models", "models/a.mlir")
    assert status == 2 and "truncated" in out and out.endswith("3 programs: 1 broken, 1 error, 1 ok\n")


def test_a_virtual_environment_is_not_searched(tmp_path, capsys):
    (environment := tmp_path / "env").mkdir()
    (environment / "pyvenv.cfg").touch()
    (environment / "theirs.mlir").write_text("not ours")
    assert main(["check", str(tmp_path)]) == 2
    assert "has no programs in ONNX" in capsys.readouterr().err


def test_a_folder_without_programs_is_no_success(cli, write):
    write("models/config.json", "{}")
    assert cli("check", "models").status == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_snapshot_as_other_tools_leave_it(cli, write, encoding):
    data = json.dumps(json.loads(SNAPSHOT), sort_keys=True, indent="\t").replace("\n", "\r\n").encode(encoding)
    assert cli("check", write("p.mlir", PRODUCT), "--snapshot", "-", stdin=data).status == 0
    assert cli("check", "-", "--snapshot", write("s.json", data), stdin=PRODUCT.encode()).status == 0


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SNAPSHOT[:90], "truncated"),
        (SNAPSHOT.replace('"format": 1', '"format": 2'), "has format 2"),
        (SNAPSHOT.replace('  "outputs"', '<<<<<<< HEAD\n  "outputs"'), "merge conflict"),
        (SNAPSHOT.replace("bool[B", "bool[Q"), "the symbol 'Q'"),
        (SNAPSHOT.replace("K == K2", "K < 0"), "cannot hold"),
        (SNAPSHOT.replace("required", "hoped"), "'hoped' is no kind of constraint"),
        (SNAPSHOT.replace('"format": 1', '"format": 1, "options": {"bind": {"B": "x"}}'), "option 'bind'"),
        (SNAPSHOT.replace('"format": 1', '"format": 1, "options": {"assume": ["B >"]}'), "valid snapshot: in 'B >'"),
        (SNAPSHOT.replace('"format": 1', '"format": 1, "details": {"y": {"elements": 3}}'), "must be a list"),
        (SNAPSHOT.replace('"format": 1', '"format": 1, "origins": ["B: 1f"]'), "'B' has an origin"),
        (SNAPSHOT.replace('"format": 1', '"format": 1, "defaults": ["z"]'), "its inputs' names"),
        ("[" * 100_000, "nests too deeply"),
        ("[]", 'no "format"'),
    ],
    ids=lambda given: given[-20:],
)
def test_a_damaged_snapshot_is_named_and_left_alone(cli, write, text, said):
    write("p.mlir.shapes.json", text)
    status, out, _ = cli("check", write("p.mlir", PRODUCT), "--update")
    assert status == 2 and said in out and Path("p.mlir.shapes.json").read_text() == text


def mutated_text(text, rng):
    start = rng.randrange(len(text))
    pieces = [
        "",
        "N",
        "0",
        "-",
        "*",
        "**99",
        " // ",
        ", ",
        "[",
        "]",
        ": ",
        '"',
        "?",
        "\\ud800",
        " coo",
        "9" * 30,
        text[start:][:9],
    ]
    return text[:start] + rng.choice(pieces) + text[start + rng.randrange(4) :]


def mutated_document(text, rng):
    document = json.loads(text)
    owner = rng.choice([document, *(part for part in document.values() if part and isinstance(part, dict | list))])
    lines = [line for part in document.values() if isinstance(part, list) for line in part]
    types = [
        "x: unknown[*]",
        "y: sequence(bool[?], N)",
        "x: optional(float32[N, 3])",
        "y: opaque(a[N])",
        "x: bool[N*N, 3]",
    ]
    key = rng.choice(list(owner)) if isinstance(owner, dict) else rng.randrange(len(owner))
    owner[key] = rng.choice([None, -1, 1.5, True, "", [], {}, [[]], {"N": 2**70}, *lines, *types, "nonzero: unknown"])
    return json.dumps(document)


def test_any_mutated_snapshot_gives_a_verdict_or_an_error(cli, write):
    path, rng, statuses = write("p.mlir", MASKED), random.Random(1), set()
    cli("check", path, "--update", "--all", "--assume", "N % 2 == 0", "--input", "x=N,3")
    text = Path("p.mlir.shapes.json").read_text()
    for _ in range(120):
        write("p.mlir.shapes.json", rng.choice([mutated_text, mutated_document])(text, rng))
        statuses.add(cli("check", path).status)
    assert statuses == {0, 1, 2}


def test_update_leaves_a_snapshot_that_it_cannot_read_and_says_what_to_do(cli, write):
    write("m.mlir", "sym.func @main(%x: bool[N]) { sym.return %x }")
    snapshot = write("m.mlir.shapes.json", "notes")
    status, out, _ = cli("check", "m.mlir", "--update")
    assert (status, snapshot.read_text()) == (2, "notes")
    assert "delete this one and run with --update" in out
