"""`sizes`, `cost`, and the options for large models."""

import json
import shlex
from pathlib import Path

import onnx
import pytest

from symshape.cli import main
from tests.importers.onnx.models import feeds_for, parse, session

UNET = str(Path(__file__).parents[2] / "examples/unet3d.onnx")
CACHE = """g (float[B, S] new, float[B, P] past, float[48] table) => (float[?, ?] y)
    <int64 zero = {0}, int64 one = {1}> {
    [join] all = Concat<axis=1>(past, new)
    shape = Shape(all)  length = Gather(shape, one)  places = Range(zero, length, one)
    [lookup] positions = Gather(table, places)
    y = Add(all, positions) }"""
POOL = "g (float[1, 1, H] x) => (float[?, ?, ?] y) { y = MaxPool<kernel_shape=[4], strides=[4]>(x) }"


@pytest.fixture
def run(capsys, tmp_path):
    def run(command, model, *arguments):
        if not model.endswith(".onnx"):
            onnx.save(parse(model), tmp_path / "model.onnx")
            model = str(tmp_path / "model.onnx")
        return main([command, model, *arguments]), *capsys.readouterr()

    return run


def test_sizes_gives_progressions_and_what_ties_them(run):
    report = json.loads(run("sizes", CACHE, "--range", "S=2:100:2", "--format", "json")[1])
    assert report["symbols"] == {
        "B": {"min": 0, "max": None, "step": 1},
        "S": {"min": 2, "max": 48, "step": 2},
        "P": {"min": 0, "max": 46, "step": 1},
    }
    assert [tie["expr"] for tie in report["constraints"]] == ["P + S <= 48"]


def test_each_shape_for_trtexec_runs(run):
    status, out, _ = run("sizes", CACHE, "--range", "B=1:8", "--format", "trtexec")
    profile = []
    for option, flag in zip(shlex.split(out), ("--minShapes", "--optShapes", "--maxShapes"), strict=True):
        new, past = (entry.partition(":")[2].split("x") for entry in option.removeprefix(f"{flag}=").split(","))
        profile.append({"B": int(new[0]), "S": int(new[1]), "P": int(past[1])})
        session(parse(CACHE)).run(None, feeds_for(parse(CACHE), profile[-1]))
    assert (status, profile[0], profile[2]) == (0, dict.fromkeys("BSP", 1), {"B": 8, "S": 24, "P": 24})
    assert all(profile[0][name] < profile[1][name] < profile[2][name] for name in "BSP")
    assert "no greatest size of B" in run("sizes", CACHE, "--format", "trtexec")[2]


def test_every_proves_a_range_or_names_a_size_and_an_op(run):
    assert run("sizes", CACHE, "--range", "S=1:16", "--range", "P=0:32", "--every")[0] == 0
    status, _, error = run("sizes", CACHE, "--range", "S=1:16", "--range", "P=0:33", "--every")
    assert status == 1
    assert "Gather 'lookup'" in error
    assert "fails at S=16, P=33" in error


def test_every_looks_past_the_engines_assumptions(run):
    assert run("sizes", POOL, "--range", "H=1:64", "--every")[0] == 0
    assert "onnxruntime refuses" in run("sizes", POOL, "--range", "H=0:64", "--every")[2]
    assert "from 1 to 3" in run("sizes", POOL, "--range", "H=1:3")[1]


def test_every_proves_nothing_past_an_unchecked_op(run):
    status, _, error = run("sizes", "g (float[N] x) => (float[] y) { y = com.example.Other(x) }", "--every")
    assert (status, "is unchecked" in error) == (1, True)


def test_a_range_with_no_valid_size_is_a_contradiction(run):
    status, _, error = run("sizes", UNET, "--range", "depth=5:7")
    assert (status, "Concat" in error) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sizes", "--range", "depth=9:3"], "has no sizes"),
        (["sizes", "--range", "depth"], "such as seq=1:512"),
        (["sizes", "--range", "dept=1:8"], "did you mean 'depth'"),
        (["cost", "--fit", "depth"], "go together"),
        (["cost", "--fit", "depth", "--memory", "lots"], "such as 8GiB"),
        (["cost", "--fit", "depth", "--memory", "1GB"], "bind the other sizes: batch, height, width"),
        (["infer", "--filter", "nothing"], "no value's name or op"),
        (["check", "--against", UNET, "--update"], "uses no snapshot"),
    ],
)
def test_bad_usage_is_named(run, arguments, message):
    status, _, error = run(arguments[0], UNET, *arguments[1:])
    assert (status, message in error) == (2, True)


def test_cost_fits_a_size(run):
    bound = ["--bind", "batch=1,height=64,width=64", "--fit", "depth", "--format", "json"]
    report = json.loads(run("cost", UNET, *bound, "--memory", "8 mib")[1])
    assert report["peak_bytes"] == "131072*depth"
    assert report["fit"] == {"depth": 60}
    assert run("cost", UNET, *bound, "--memory", "100kB")[0] == 1


def test_explain_takes_a_nodes_name(run):
    status, out, _ = run("explain", CACHE, "lookup")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines() if line.startswith(" ")][:3] == [
        "table",
        "places",
        "positions",
    ]
    assert "P + S <= 48" in out


def test_values_are_listed_with_their_ops_and_can_be_filtered(run):
    def listed(*arguments):
        section = run("infer", CACHE, *arguments)[1].partition("Values\n")[2].partition("\n\n")[0]
        return {line.split()[0]: line.split("  ")[-1].strip() for line in section.splitlines()}

    assert listed("--all")["all"] == "Concat 'join'"
    assert list(listed("--filter", "Gather*'l")) == ["length", "positions"]
    assert list(listed("--no-bookkeeping")) == ["all", "positions"]


def test_check_compares_two_programs_of_different_formats(run, tmp_path):
    old = tmp_path / "old.mlir"
    assert run("infer", CACHE, "-o", str(old))[0] == 0
    assert run("check", CACHE, "--against", str(old))[1].startswith("ok")
    status, out, _ = run("check", CACHE.replace("48", "32"), "--against", str(old))
    assert (status, out.split()[0], "--update" in out) == (1, "regressed", False)
    assert not list(tmp_path.glob("*.json"))
