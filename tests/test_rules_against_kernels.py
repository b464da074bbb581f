"""Every use of an op in the rule book, run against its kernel at random sizes."""

from pathlib import Path

import numpy as np
import pytest

import symshape
from symshape.dims import Expr
from symshape.ir import OpaqueType, Payload, SymOp, Tensor
from symshape.ir.provenance import position_of
from symshape.rules.constants import constant
from symshape.testing.checker import check_program, program_of

BOOK = sorted((Path(__file__).parent.parent / "rules").glob("*.mlir"))
TRIALS = 6
REFUSED = {
    "constants": {"vendor.Op": "an unknown op has no rule either"},
    "quantization": {"dequantize_packed": "an encoding is a free name, and the rule knows only its block sizes"},
    "vision": {"decode_image": "it needs image codecs, and a module may need only NumPy"},
}
"""The uses that have no kernel on purpose, by file and by the refusal's words, with the reason."""


def as_operand(analysis, value):
    """Return what stands for a value in a program of one op: a constant, formulas of sizes, or an input's type."""
    if value is None:
        return None
    if isinstance(value.owner, constant.op_class):
        return value.owner.given_attributes["value"]
    found = analysis.main.given_type(value)
    if isinstance(found, Tensor) and found.contents is not None:
        if all(isinstance(element, int | float) for element in found.contents):
            return Payload.of(np.reshape(found.contents, found.shape), found.dtype)
        if found.rank <= 1 and all(isinstance(element, int | Expr) for element in found.contents):
            return found
    return found.as_written()


@pytest.mark.parametrize("path", BOOK, ids=lambda path: path.stem)
def test_kernels_give_what_the_rules_say(path):
    book = symshape.infer(path)
    ops = [op for op in book.main.body.ops if isinstance(op, SymOp) and not op.declaration.traits.literal]
    assert ops
    problems = []
    refused = []
    for op in ops:
        operands = [as_operand(book, value) for value in op.arguments]
        # Nothing can make up a rulebook, so an op that takes one runs as a part of its whole file.
        is_alone = not any(isinstance(operand, OpaqueType) for operand in operands)
        analysis = symshape.infer(program_of(op.declaration, operands, op.given_attributes)) if is_alone else book
        try:
            check_program(analysis, f"{op.declaration.name} on line {position_of(op).line.data}", TRIALS, seed=0)
        except symshape.UnsupportedError as error:
            refused.append(str(error).removeprefix("the numpy target has no kernel for: "))
        except AssertionError as error:
            problems.append(str(error))
    assert not problems, "\n".join(problems)
    assert refused == list(REFUSED.get(path.stem, ()))
