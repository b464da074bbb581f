"""Putting ops into a program that exists, with the functions that tracing uses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint, Rewriter

from symshape.errors import InputError
from symshape.inference import Analysis
from symshape.ir.provenance import describe, location_with, name_of, set_name
from symshape.ir.xdsl_private import NOWHERE, set_type
from symshape.ops.recording import Recorder, recording
from symshape.ops.tracing import as_operand
from symshape.wording import counted


class Edit:
    """What a `building` block does to the program. Nothing happens until the block ends."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._successors: dict[SSAValue, SSAValue] = {}
        self._replaced: list[Operation] = []

    @property
    def ops(self) -> list[Operation]:
        """Those that were built so far."""
        return list(self._recorder.block.ops)

    def replace(self, old: Operation | SSAValue, *new: Any) -> None:
        """Have the users of a value, or of an op's results, use the new values. An op is then erased.

        A value that was built here takes over the old one's name and written type.
        """
        values = old.results if isinstance(old, Operation) else [old]
        if len(new) != len(values):
            raise InputError(f"replace needs {counted(len(values), 'new value')}, not {len(new)}")
        self._successors.update(zip(values, map(as_operand, new), strict=True))
        if isinstance(old, Operation):
            self._replaced.append(old)

    def discard(self) -> None:
        """Forget all that was built and replaced so far."""
        for op in reversed(self.ops):
            Rewriter.erase_op(op)
        self._successors.clear()
        self._replaced.clear()

    def _check(self) -> None:
        built = self.ops
        for op in self._replaced:
            users = [use.operation for result in op.results for use in result.uses]
            if any(new.is_ancestor(user) for new in built for user in users):
                raise InputError(f"the new ops use a result of {describe(op)}: replace that value, not the op")

    def _apply(self, where: InsertPoint | PatternRewriter) -> list[Operation]:
        """Return the ops that changed."""
        built = self.ops
        inside = {inner for op in built for inner in op.walk()}
        heirs = {new: old for old, new in reversed(self._successors.items()) if new.owner in inside}
        for new, old in heirs.items():
            _inherit(new, old)
        for op in built:
            self._recorder.block.detach_op(op)

        users = []
        for old, new in self._successors.items():
            for use in [use for use in old.uses if use.operation not in inside]:
                use.operation.operands[use.index] = new
                users.append(use.operation)
        if isinstance(where, PatternRewriter):
            where.insert(built)
            for user in users:
                where.notify_op_modified(user)
        else:
            Rewriter.insert_op(built, where)
        for op in self._replaced:
            (where.erase if isinstance(where, PatternRewriter) else Rewriter.erase_op)(op)
        return [*built, *users, *self._replaced]


def _inherit(new: SSAValue, old: SSAValue) -> None:
    set_type(new, old.type)
    new.name_hint = old.name_hint
    if name_of(new) is None and (name := name_of(old)) is not None:
        set_name(new, name)


@contextmanager
def building(
    where: InsertPoint | PatternRewriter,
    analysis: Analysis | None = None,
    *,
    standing_for: Operation | str | None = None,
) -> Iterator[Edit]:
    """Let the functions of `symshape.ops` add ops to a program. They take its SSA values as operands.

    The ops go in when the block ends. If it raises, the program stays as it was.

    Args:
        where: the place for the ops, or a rewriter, which has one.
        analysis: to update then.
        standing_for: the op that messages are to name for the new ones, or words for it. Otherwise they name your line.
    """
    if not isinstance(where, InsertPoint | PatternRewriter):
        raise InputError(f"building takes an InsertPoint or a PatternRewriter, not {type(where).__name__}")
    recorder = Recorder(edits=True, location=_location_of(standing_for))
    edit = Edit(recorder)
    try:
        with recording(recorder):
            yield edit
        edit._check()
    except BaseException:
        edit.discard()
        raise
    changed = edit._apply(where)
    if analysis is not None:
        analysis.update(changed)


def _location_of(origin: Operation | str | None) -> LocationAttr | None:
    if isinstance(origin, Operation):
        return location_with(describe(origin), (), origin.location)
    if origin is None:
        return None
    return location_with(origin) if origin else NOWHERE
