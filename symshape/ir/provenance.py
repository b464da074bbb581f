"""Where ops and values come from: their names in the source file, which xDSL's name hints would mangle."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.dialects.builtin import FileLineColLoc, NameLoc, UnregisteredOp
from xdsl.ir import Operation, SSAValue


class Origin(NamedTuple):
    """The node of an imported model, or the source line, that an op stands for."""

    kind: str
    """The op's name there, such as `MatMul`."""
    name: str = ""
    position: str = ""

    def __str__(self) -> str:
        return self.kind + (f" '{self.name}'" if self.name else "") + (f" at {self.position}" if self.position else "")


def set_name(value: SSAValue, name: str) -> None:
    value.source_name = name  # type: ignore[attr-defined]


def name_of(value: SSAValue) -> str | None:
    return getattr(value, "source_name", None)


def set_origin(op: Operation, origin: Origin) -> None:
    op.origin = origin  # type: ignore[attr-defined]


def origin_of(op: Operation) -> Origin | None:
    return getattr(op, "origin", None)


def full_name(op: Operation) -> str:
    """Return the op's name with its dialect, also where xDSL does not define it."""
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


def describe(op: Operation) -> str:
    """Name an op in a message: `MatMul 'scores'` or `bmm 'y' at model.mlir:4:3`."""
    if (origin := origin_of(op)) is not None:
        return str(origin)
    if isinstance(op.location, NameLoc):
        return op.location.desc.data
    name = next((name_of(result) or result.name_hint or "" for result in op.results), "")
    where = op.location
    position = (
        f"{where.filename.data}:{where.line.data}:{where.column.data}" if isinstance(where, FileLineColLoc) else ""
    )
    return str(Origin(full_name(op).removeprefix("sym."), name, position))


def clone(root: Operation) -> Operation:
    """Copy an op and all that it holds, with their names and origins."""
    copy = root.clone()
    for old, new in zip(root.walk(), copy.walk(), strict=True):
        if (origin := origin_of(old)) is not None:
            set_origin(new, origin)
        for old_value, new_value in zip(values_defined_by(old), values_defined_by(new), strict=True):
            if (name := name_of(old_value)) is not None:
                set_name(new_value, name)
    return copy


def values_defined_by(op: Operation) -> list[SSAValue]:
    """The op's results, and the arguments of its own regions."""
    return [*op.results, *(argument for region in op.regions for block in region.blocks for argument in block.args)]
