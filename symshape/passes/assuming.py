"""What the passes that infer have in common: their options, and the one way in which they call inference."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Block, Operation
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from symshape.constraints.claims import Claim, read_binding, read_claims
from symshape.dims import Dim
from symshape.errors import InputError
from symshape.inference import Analysis, analyse
from symshape.inference.program import Request
from symshape.ir.literals import Literal
from symshape.ir.structure import AssumeOp, entry_of


def infer(module: ModuleOp) -> Analysis:
    """`symshape.infer`, for the layer below it."""
    return analyse(Request(module))


def body_of(module: ModuleOp) -> Block:
    body: Block = entry_of(module).regions[0].block
    return body


def assumption(condition: Dim, reason: str | None = None) -> Operation:
    attributes = {} if reason in (None, "user") else {"reason": StringAttr(str(reason))}
    return AssumeOp.create(properties={"that": Literal(condition)}, attributes=attributes)


def put_first(module: ModuleOp, ops: Iterable[Operation]) -> None:
    Rewriter.insert_op(list(ops), InsertPoint.at_start(body_of(module)))


@dataclass(frozen=True)
class AssumingPass(ModulePass):
    """A pass whose result holds only under the user's assumptions, which therefore become part of the program."""

    assume: tuple[str, ...] = ()
    """Conditions, such as `"seq <= 2048"`."""
    bind: tuple[str, ...] = ()
    """Sizes, such as `"batch=8"`."""

    def analyse(self, module: ModuleOp) -> Analysis:
        """Infer the program, with a `sym.assume` for each option. It is left as it was if they contradict it."""
        if claims := read_claims(self.assume) + list(map(_read_binding, self.bind)):
            analyse(Request(module, claims))
            stated = {op.condition for op in body_of(module).ops if isinstance(op, AssumeOp)} | {1}
            put_first(module, (assumption(claim.value) for claim in claims if claim.value not in stated))
        return infer(module)


def _read_binding(text: str) -> Claim:
    name, equals, size = text.partition("=")
    if not equals:
        raise InputError(f"bind takes NAME=SIZE, such as batch=8, not {text!r}")
    return read_binding(name.strip(), size)
