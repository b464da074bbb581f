"""What the passes that infer have in common: their options."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint

import symshape
from symshape import Analysis, InputError, dims, ops


@dataclass(frozen=True)
class AssumingPass(ModulePass):
    """A pass whose result holds only under the user's assumptions, which therefore become part of the program."""

    assume: tuple[str, ...] = ()
    """Conditions, such as `"seq <= 2048"`."""
    bind: tuple[str, ...] = ()
    """Sizes, such as `"batch=8"`."""

    def analyse(self, module: ModuleOp) -> Analysis:
        """Infer the program, with a `sym.assume` for each option. It is left as it was if they contradict it."""
        if self.assume or self.bind:
            write_assumptions(symshape.infer(module, [*self.assume, *_as_conditions(self.bind)]))
        return symshape.infer(module)


def write_assumptions(analysis: Analysis) -> None:
    """Put those of the user's assumptions that the program does not state at its start."""
    body = analysis.main.body
    calls = filter(None, map(ops.read, body.ops))
    stated = {call.attributes["condition"] for call in calls if call.function is ops.assume}
    with ops.building(InsertPoint.at_start(body), standing_for=""):
        for claim in analysis.assumptions:
            if claim.value != 1 and claim.value not in stated:
                ops.assume(claim.value)


def _as_conditions(bindings: Iterable[str]) -> Iterable[str]:
    for text in bindings:
        name, _, size = map(str.strip, text.partition("="))
        if not dims.is_symbol_name(name) or not size.isdecimal():
            raise InputError(f"bind takes NAME=SIZE, such as batch=8, not {text!r}")
        yield f"{name} == {size}"
