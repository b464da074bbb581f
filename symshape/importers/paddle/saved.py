"""The JSON of a saved program, checked and turned into plain records."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeGuard, TypeVar

from symshape.dims import MAX_SIZE
from symshape.errors import InputError, LimitError
from symshape.limits import MAX_RANK, MAX_REGION_DEPTH

T = TypeVar("T")

ABSENT = 0
"""The id of an optional value that is left out."""

_DTYPES = {
    "bool": "bool", "i8": "int8", "ui8": "uint8", "i16": "int16", "i32": "int32", "i64": "int64", "f16": "float16",
    "bf16": "bfloat16", "f32": "float32", "f64": "float64", "c64": "complex64", "c128": "complex128",
    "f8e4m3fn": "float8_e4m3fn", "f8e5m2": "float8_e5m2",
}  # fmt: skip
_KINDS = {
    "0.t_dtensor": "dense",
    "1.t_sparse_coo_tensor": "coo",
    "1.t_sparse_csr_tensor": "csr",
    "1.t_dense_tensor_array": "array",
}
_STRUCTURAL = {"p": "parameter", "0.combine": "builtin.combine", "0.split": "builtin.split", "0.slice": "builtin.slice"}
_NON_FINITE = {"INF": math.inf, "-INF": -math.inf, "NaN": math.nan}
_JSON_NAMES = {dict: "an object", list: "a list", str: "a string", int: "an integer"}


class SavedType(NamedTuple):
    """What Paddle noted of a value. The dims can be wrong, except those of inputs and weights."""

    kind: str
    """`dense`, `coo`, `csr`, `array`, `list` or `other`."""
    dtype: str | None = None
    dims: tuple[int, ...] = ()
    items: tuple[SavedType, ...] = ()
    may_have_false_dtype: bool = False
    rank_errors: frozenset[int] = frozenset()
    """By how much the true rank may exceed the saved one."""


class SavedValue(NamedTuple):
    id: int
    type: SavedType


class SavedOp(NamedTuple):
    name: str
    attributes: Mapping[str, Any]
    operands: tuple[int, ...]
    results: tuple[SavedValue, ...]
    blocks: tuple[SavedBlock, ...]


class SavedBlock(NamedTuple):
    arguments: tuple[SavedValue, ...]
    ops: tuple[SavedOp, ...]

    def walk(self) -> Iterator[SavedOp]:
        """Yield the ops in order, each before those in its regions."""
        for op in self.ops:
            yield op
            for block in op.blocks:
                yield from block.walk()


def is_paddle_program(document: object) -> bool:
    header = document.get("base_code") if isinstance(document, dict) else None
    return isinstance(header, dict) and header.get("magic") == "pir"


def read_version(document: object) -> int:
    return _field(_field(document, "base_code", dict, "the file"), "version", int, "the header")


def read_block(document: object) -> SavedBlock:
    """Return the program's outermost block."""
    blocks = _blocks(_field(document, "program", dict, "the file"), "the program", depth=0)
    if len(blocks) != 1:
        raise InputError(f"the program must have one region, not {len(blocks)}")
    return blocks[0]


def _field(record: object, key: str, kind: type[T], owner: str, default: T | None = None) -> T:
    found = record.get(key, default) if isinstance(record, dict) else None
    if not isinstance(found, kind):
        raise InputError(f"{owner} is malformed: its {key!r} must be {_JSON_NAMES[kind]}")
    return found


def _blocks(record: object, owner: str, depth: int) -> tuple[SavedBlock, ...]:
    blocks = []
    for region in _field(record, "regions", list, owner, []):
        if depth > MAX_REGION_DEPTH:
            raise LimitError(f"regions may nest {MAX_REGION_DEPTH} deep at most")
        listed = _field(region, "blocks", list, f"a region of {owner}")
        if len(listed) != 1:
            raise InputError(f"a region of {owner} must have one block, not {len(listed)}")
        arguments = (_value(entry, "#", owner) for entry in _field(listed[0], "args", list, f"a block of {owner}"))
        ops = (_op(entry, depth) for entry in _field(listed[0], "ops", list, f"a block of {owner}"))
        blocks.append(SavedBlock(tuple(arguments), tuple(ops)))
    return tuple(blocks)


def _op(record: object, depth: int) -> SavedOp:
    label = _field(record, "#", str, "an op")
    name = _STRUCTURAL.get(label) or label.partition(".")[2] or label
    owner = f"the op {name!r:.80}"
    if label == "p":
        return SavedOp(name, _parameter(record), (), (_value(_field(record, "O", dict, owner), "%", owner),), ())
    attributes = {
        _field(entry, "N", str, f"an attribute of {owner}"): _attribute(entry.get("AT"), owner)
        for entry in _field(record, "A", list, owner, [])
    }
    operands = (_field(entry, "%", int, f"an operand of {owner}") for entry in _field(record, "I", list, owner, []))
    results = (_value(entry, "%", owner) for entry in _field(record, "O", list, owner, []))
    return SavedOp(name, attributes, tuple(operands), tuple(results), _blocks(record, owner, depth + 1))


def _parameter(record: object) -> dict[str, Any]:
    """A weight's attributes have no names. Its first training flag says whether the weights file holds it."""
    listed = _field(record, "A", list, "a weight")
    flags = _field(record, "OA", list, "a weight", [])
    if len(listed) < 4 or not isinstance(listed[3], str):
        raise InputError("a weight has no name")
    return {"name": listed[3], "persistable": flags[:1] != [0]}


def _value(record: Any, id_key: str, owner: str) -> SavedValue:
    return SavedValue(_field(record, id_key, int, f"a value of {owner}"), _type(record.get("TT"), f"a type in {owner}"))


def _type(record: object, owner: str, *, nested: bool = False) -> SavedType:
    label = _field(record, "#", str, owner)
    if label == "0.t_vec" and not nested:
        return SavedType(
            "list", items=tuple(_type(item, owner, nested=True) for item in _field(record, "D", list, owner))
        )
    if label not in _KINDS:
        return SavedType("other")
    element, dims, *_ = [*_field(record, "D", list, owner), None, None]
    if not isinstance(dims, list) or not all(type(size) is int and size <= MAX_SIZE for size in dims):
        raise InputError(f"{owner} is malformed: its dims must be a list of 64-bit integers")
    if len(dims) > MAX_RANK:
        raise LimitError(f"a tensor may have {MAX_RANK} dims at most")
    return SavedType(_KINDS[label], _DTYPES.get(_field(element, "#", str, owner).removeprefix("0.t_")), tuple(dims))


def _attribute(record: object, owner: str) -> Any:
    """Return a number, a string, a tuple of them, or None for anything else."""
    if not isinstance(record, dict):
        raise InputError(f"an attribute of {owner} has no value")
    data = record.get("D")
    if isinstance(data, list) and not _is_complex(record):
        return tuple(map(_scalar, data))
    return _scalar(record)


def _is_complex(entry: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(entry, dict) and entry.get("#") in ("0.a_c64", "0.a_c128")


def _scalar(entry: object) -> Any:
    if _is_complex(entry):
        match entry.get("D"):
            case [float(real), float(imaginary)]:
                return complex(real, imaginary)
    if isinstance(entry, dict):
        entry = _NON_FINITE.get(str(entry["VD"])) if "VD" in entry else entry.get("D")
    return entry if isinstance(entry, int | float | str) else None
