"""Where ops and values come from: the node of the source file that an op stands for, and its values' names there.

Both are kept in locations, as the metadata of a fused one around the position in the text. xDSL copies a location with
its op, and passes such as `cse` disregard it. Its name hints would not do, as they mangle names.

Few locations are ever read, so one of our ops holds the plain pair in `_place` until its location is asked for.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, FileLineColLoc, FusedLoc, LocationAttr, NameLoc, UnknownLoc, UnregisteredOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from symshape.ir.literals import Literal
from symshape.ir.operation import DialectOp
from symshape.ir.xdsl_private import NOWHERE, fused_location

Names = tuple[str | None, ...]
Provenance = tuple[str | None, Names]
Place = LocationAttr | Provenance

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


def _get_location(op: Any) -> LocationAttr:
    if type(op._place) is tuple:
        op._place = location_with(*op._place)
    return cast("LocationAttr", op._place)


def _set_location(op: Any, location: LocationAttr) -> None:
    op._place = location


DialectOp.location = property(_get_location, _set_location)  # type: ignore[assignment]


def _provenance(holder: Operation | BlockArgument) -> Provenance:
    place: Any = getattr(holder, "_place", None) or holder.location
    if type(place) is FusedLoc and type(place.metadata) is Literal:
        place = place.metadata.data
    return place if type(place) is tuple else (None, ())


def _set_provenance(op: Any, origin: str | None, names: Names) -> None:
    if type(getattr(op, "_place", None)) is tuple:
        op._place = origin, names
    else:
        op.location = location_with(origin, names, op.location)


def origin_of(op: Operation) -> str | None:
    return _provenance(op)[0]


def set_origin(op: Operation, origin: str) -> None:
    _set_provenance(op, origin, names_of(op))


def names_of(op: Operation) -> Names:
    """Return the names of an op's results or, for a return, those of the outputs."""
    return _provenance(op)[1]


def set_names(op: Operation, names: Sequence[str | None]) -> None:
    _set_provenance(op, origin_of(op), tuple(names))


def name_of(value: SSAValue) -> str | None:
    result: Any = value
    if hasattr(result, "op"):
        _, names = _provenance(result.op)
        return names[result.index] if result.index < len(names) else None
    names = _provenance(value)[1] if isinstance(value, BlockArgument) else ()
    return names[0] if names else None


def set_name(value: SSAValue, name: str) -> None:
    result: Any = value
    if not hasattr(result, "op"):
        result.location = location_with(None, (name,), result.location)
        return
    origin, names = _provenance(result.op)
    changed = [*names] or [None] * len(result.op.results)
    changed[result.index : result.index + 1] = [name]
    _set_provenance(result.op, origin, tuple(changed))


def position_of(op: Operation) -> LocationAttr:
    """Return the op's location without its provenance."""
    location = op.location
    if type(location) is FusedLoc and type(location.metadata) is Literal:
        return cast("ArrayAttr[LocationAttr]", location.locations).data[0]
    return location


def set_position(op: Operation, position: LocationAttr) -> None:
    op.location = location_with(*_provenance(op), position)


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
