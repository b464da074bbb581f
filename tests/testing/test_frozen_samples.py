"""The files of format 1 open, and mean what they meant. They are frozen: mend the code, never the samples."""

import json
from pathlib import Path

import pytest

import symshape
from symshape.ir.syntax.program import parse_program, print_program
from symshape.testing.comparison import compare
from symshape.testing.differences import verdict_of
from symshape.testing.recording import take_snapshot
from symshape.testing.snapshot import read_snapshot

SAMPLES = Path(__file__).parents[2] / "ir" / "samples" / "v1"
PROGRAM = SAMPLES / "program.mlir"


@pytest.mark.parametrize("reprinted", [False, True])
def test_the_program_still_meets_its_snapshot(reprinted):
    frozen, program = read_snapshot(SAMPLES / "program.mlir.shapes.json"), symshape.load(PROGRAM)
    if reprinted:
        program = parse_program(print_program(program), PROGRAM.name)
    differences = compare(frozen, take_snapshot(program, frozen.options))
    assert not verdict_of(differences).fails, differences


def test_the_snapshot_reads_as_it_was_meant():
    frozen = read_snapshot(SAMPLES / "program.mlir.shapes.json")
    assert vars(frozen.options) == {
        "assume": ["batch <= 64"], "bind": {"C": 4}, "inputs": {"w": "K, 8"}, "all_values": True,
        "ignore_guards": False,
    }  # fmt: skip
    assert str(dict(frozen.outputs)["layer/add:0"]) == "float32[batch, seq, 8]"
    assert {symbol.name: kind for symbol, kind in frozen.symbols.items()} == {"iteration": "data", "hits": "data"}
    assert ("required", "seq % 2 == 0") in [(fact.kind, str(fact.condition)) for fact in frozen.constraints]


def test_the_report_still_says_all_that_it_said():
    """A later report may have more keys, other words for sources, and other formulas for the same sizes."""
    frozen, analysis = json.loads((SAMPLES / "report.json").read_text()), symshape.infer(PROGRAM)
    report = analysis.to_dict()
    assert [report[key] for key in ("format", "inputs", "outputs")] == [1, frozen["inputs"], frozen["outputs"]]
    for name, symbol in frozen["symbols"].items():
        symbol.pop("source", None)
        assert symbol.items() <= report["symbols"][name].items()
    for name, value in frozen["values"].items():
        now = report["values"][name]
        for was, dim in zip(value.pop("shape") or (), now["shape"] or (), strict=True):
            assert analysis.prove(f"({was}) == ({dim})")
        assert all(now[key] == said for key, said in value.items())
    said_then = [constraint["expr"] for constraint in frozen["constraints"]]
    assert all(analysis.prove(expr) for expr in said_then)
    assert all(symshape.prove(constraint["expr"], said_then) for constraint in report["constraints"])
    assert {constraint["kind"] for constraint in report["constraints"]} == {"required", "assumed", "bound"}
