"""The rule book: each file's written types hold, every op is in some file, and the table is current."""

from pathlib import Path

import pytest

import symshape
from rules import generate
from symshape.ir.provenance import describe
from symshape.ir.structure import entry_of
from symshape.ir.types import UNKNOWN

BOOK = sorted(Path(generate.__file__).parent.glob("*.mlir"))
LITERALS = ("sym.constant", "sym.sizes")  # their values spell their types


@pytest.mark.parametrize("path", BOOK, ids=lambda path: path.stem)
def test_every_result_has_a_written_type_that_holds(path, assert_shapes):
    analysis = symshape.infer(path)
    results = [result for op in entry_of(analysis.program).walk() for result in op.results]
    untyped = [result.op for result in results if result.type is UNKNOWN]
    assert [describe(op) for op in untyped if op.name not in LITERALS] == []
    assert_shapes(analysis, **{analysis.name(result): str(result.type) for result in results})


def test_every_op_is_in_some_file():
    used = {op.name for path in BOOK for op in symshape.load(path).walk()}
    assert [op.name for op in generate.own_ops() if op.op_class.name not in used] == ["foreign_op"]


def test_every_op_has_a_summary():
    assert [op.name for op in generate.own_ops() if not op.rule.__doc__] == []


def test_the_table_is_current():
    is_current = generate.README.read_text(encoding="utf-8") == generate.current_readme()
    assert is_current, "run python rules/generate.py"


def test_the_signatures_for_editors_are_current():
    assert generate.STUB.read_text(encoding="utf-8") == generate.current_stub(), "run python rules/generate.py"
