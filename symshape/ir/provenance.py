"""Where ops and values come from: the node of the source file that an op stands for, and its values' names there.

Both are kept in locations, as the metadata of a fused one around the position in the text. xDSL copies a location with
its op, and passes such as `cse` disregard it. Its name hints would not do, as they mangle names.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, FileLineColLoc, FusedLoc, LocationAttr, NameLoc, UnknownLoc, UnregisteredOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from symshape.ir.literals import Literal
from symshape.ir.xdsl_private import NOWHERE, fused_location, neighbours_of, set_frozen

Names = tuple[str | None, ...]

_LABEL = re.compile(r"\S+(?: '(?P<name>.*)')?(?: at (?P<place>.*))?", re.DOTALL)
_SOURCE_LINE = re.compile(r"[\s,(]*[^\s,(]+(:\d+)+\)?$")
_NO_POSITION = ArrayAttr([NOWHERE])


def node_label(kind: str, name: str = "", position: str = "") -> str:
    """Word an origin, as in `MatMul 'scores'`."""
    label = f"{kind} '{name}'" if name else f"{kind}"
    return f"{label} at {position}" if position else label


def location_with(origin: str | None, names: Names = (), around: LocationAttr = NOWHERE) -> LocationAttr:
    """Return a location that has this provenance, and the position of `around`."""
    if type(around) is FusedLoc and type(around.metadata) is Literal:
        positions = around.locations
    else:
        positions = _NO_POSITION if type(around) is UnknownLoc else ArrayAttr([around])
    return fused_location(positions, Literal((origin, names)))


def origin_location(origin: str, names: Names = ()) -> LocationAttr:
    return fused_location(_NO_POSITION, Literal((origin, names)))


def _provenance(location: LocationAttr) -> tuple[str | None, Names]:
    if type(location) is FusedLoc and type(metadata := location.metadata) is Literal:
        provenance: tuple[str | None, Names] = metadata.data
        return provenance
    return None, ()


def origin_of(op: Operation) -> str | None:
    return _provenance(op.location)[0]


def set_origin(op: Operation, origin: str) -> None:
    op.location = location_with(origin, names_of(op), op.location)


def names_of(op: Operation) -> Names:
    """Return the names of an op's results or, for a return, those of the outputs."""
    return _provenance(op.location)[1]


def set_names(op: Operation, names: Sequence[str | None]) -> None:
    op.location = location_with(origin_of(op), tuple(names), op.location)


def name_of(value: SSAValue) -> str | None:
    result: Any = value
    if hasattr(result, "op"):
        _, names = _provenance(result.op.location)
        return names[result.index] if result.index < len(names) else None
    names = _provenance(value.location)[1] if isinstance(value, BlockArgument) else ()
    return names[0] if names else None


def set_name(value: SSAValue, name: str) -> None:
    if isinstance(value, BlockArgument):
        value.location = location_with(None, (name,), value.location)
        return
    assert isinstance(value, OpResult)
    op = value.op
    origin, names = _provenance(op.location)
    names = names or (None,) * len(op.results)
    op.location = location_with(origin, (*names[: value.index], name, *names[value.index + 1 :]), op.location)


def name_lone_result(value: SSAValue, name: str, location: Any) -> bool:
    """Name the one result of the only op that has a new location, which no later op will get. Return whether it is one.

    Most of a model's nodes become one op, and so need no second location.
    """
    op: Any = getattr(value, "op", None)
    if op is None or op.location is not location or len(op.results) != 1 or op.regions:
        return False
    previous, following = neighbours_of(op)
    if following is not None or (previous is not None and previous.location is location):
        return False
    provenance = location.metadata
    set_frozen(provenance, "data", (provenance.data[0], (name,)))
    return True


def position_of(op: Operation) -> LocationAttr:
    """Return the op's location without its provenance."""
    location = op.location
    if type(location) is FusedLoc and type(location.metadata) is Literal:
        return cast("ArrayAttr[LocationAttr]", location.locations).data[0]
    return location


def set_position(op: Operation, position: LocationAttr) -> None:
    op.location = location_with(*_provenance(op.location), position)


def full_name(op: Operation) -> str:
    """Return the op's name with its dialect, also where xDSL does not define it."""
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


def describe(op: Operation) -> str:
    """Name an op in a message: `MatMul 'scores'` or `bmm 'y' at model.mlir:4:3`."""
    if (origin := origin_of(op)) is not None:
        return origin
    where = position_of(op)
    if isinstance(where, NameLoc):
        return where.desc.data
    kind = full_name(op).removeprefix("sym.")
    name = next((name_of(result) or result.name_hint or "" for result in op.results), "")
    if isinstance(where, FileLineColLoc):
        return node_label(kind, name, f"{where.filename.data}:{where.line.data}:{where.column.data}")
    return node_label(kind, name)


def module_of(source: str) -> str:
    """Return the part of the model that an op's description places it in, such as `encoder/layer.0`, or nothing."""
    if (parts := _LABEL.fullmatch(source)) is None:
        return ""
    place = _SOURCE_LINE.sub("", parts["place"] or "")
    return place or (parts["name"] or "").rpartition("/")[0].strip("/")


def node_name_of(source: str) -> str | None:
    parts = _LABEL.fullmatch(source)
    return parts and parts["name"]


def values_defined_by(op: Operation) -> list[SSAValue]:
    """The op's results, and the arguments of its own regions."""
    return [*op.results, *(argument for region in op.regions for block in region.blocks for argument in block.args)]


def describe_source(source: Hashable) -> str:
    """Name what brought a fact: an op, or else words such as `the user`."""
    return describe(source) if isinstance(source, Operation) else str(source)
