"""Fitting a program's export guards to what the user asks for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.rewriter import Rewriter

from symshape.dims import Dim, Symbol, substitute, symbols_of
from symshape.inference.inputs import input_names
from symshape.ir import Tensor
from symshape.ir.literals import Literal
from symshape.ir.structure import AssumeOp, entry_of

EXPORT_GUARD = "export-guard"


def _guards_of(module: ModuleOp) -> list[AssumeOp]:
    ops = (op for block in entry_of(module).regions[0].blocks for op in block.ops)
    return [op for op in ops if isinstance(op, AssumeOp) and op.reason == EXPORT_GUARD]


def without_guards(module: ModuleOp) -> ModuleOp:
    if not _guards_of(module):
        return module
    module = module.clone()
    for guard in _guards_of(module):
        Rewriter.erase_op(guard)
    return module


def with_guards_on(module: ModuleOp, overrides: Mapping[str, Sequence[Dim]]) -> ModuleOp:
    """Restate the guards for the shapes that replace those of inputs. One on a symbol that is gone is dropped."""
    if not _guards_of(module):
        return module
    module = module.clone()
    body = entry_of(module).regions[0].block
    replacements: dict[Symbol, Dim] = {}
    replaced: set[Symbol] = set()
    kept: set[Symbol] = set()
    for name, argument in zip(input_names(body), body.args, strict=True):
        sizes = argument.type.dims or () if isinstance(argument.type, Tensor) else ()
        (replaced if name in overrides else kept).update(symbols_of(sizes))
        for old, new in zip(sizes, overrides.get(name, ()), strict=False):
            if isinstance(old, Symbol):
                replacements.setdefault(old, new)
    gone = replaced - kept - replacements.keys()
    for guard in _guards_of(module):
        if gone.isdisjoint(symbols_of([guard.condition])):
            guard.properties["that"] = Literal(substitute(guard.condition, replacements))
        else:
            Rewriter.erase_op(guard)
    return module
