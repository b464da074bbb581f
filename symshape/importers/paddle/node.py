"""What the translation of one Paddle op works with, and the table of translations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.paddle.saved import ABSENT, SavedOp, SavedType
from symshape.ir import dtypes

if TYPE_CHECKING:
    from symshape.importers.paddle.translation import Translation

T = TypeVar("T")
Item: TypeAlias = SSAValue | list[SSAValue]
"""A Paddle value. Its lists have a fixed length, so they exist only during the import."""
Operand: TypeAlias = SSAValue | int | float | Sequence[int] | None
Results: TypeAlias = SSAValue | Sequence[Item | None]
"""The only result, or the first few. One that is left out is unknown to the ops that use it."""
Translator: TypeAlias = Callable[["Node"], Results]

TRANSLATORS: dict[str, Translator] = {}


class UntranslatableError(Exception):
    """Raised for a use of an op that has no translation. The message completes "OP with ..."."""


def translates(*names: str) -> Callable[[Translator], Translator]:
    def register(translator: Translator) -> Translator:
        TRANSLATORS.update(dict.fromkeys(names, translator))
        return translator

    return register


class Node:
    """One saved op, with its operands translated already."""

    def __init__(self, translation: Translation, op: SavedOp, name: str) -> None:
        self.translation, self.builder, self.op = translation, translation.builder, op
        self.name = name
        """The op's name, without the mark of an op that works in place."""

    def attribute(self, name: str, kind: type[T], default: T | None = None) -> T:
        found = self.op.attributes.get(name, default)
        if kind is float and isinstance(found, int):
            found = float(found)
        if not isinstance(found, kind):
            raise InputError(f"its attribute {name!r} is missing, or is no {kind.__name__}")
        return found

    def flag(self, name: str) -> bool:
        return self.attribute(name, bool, False)

    def integers(self, name: str) -> list[int]:
        found = self.attribute(name, tuple, ())
        if not all(isinstance(item, int) for item in found):
            raise InputError(f"its attribute {name!r} must list integers")
        return list(found)

    @property
    def dtype(self) -> str | None:
        """The `dtype` attribute, where it names one."""
        given = self.op.attributes.get("dtype")
        return given if given in dtypes.NUMBERS | dtypes.BOOL else None

    @property
    def channels_last(self) -> bool:
        return self.attribute("data_format", str, "NCHW").endswith("C")

    def has(self, position: int) -> bool:
        return position < len(self.op.operands) and self.op.operands[position] != ABSENT

    def item(self, position: int) -> Item:
        if not self.has(position):
            raise InputError(f"its operand {position + 1} is missing")
        return self.translation.lookup(self.op.operands[position])

    def __getitem__(self, position: int) -> SSAValue:
        if isinstance(found := self.item(position), list):
            raise InputError(f"its operand {position + 1} cannot be a list")
        return found

    def optional(self, position: int) -> SSAValue | None:
        return self[position] if self.has(position) else None

    def tensors(self, position: int) -> list[SSAValue]:
        if not isinstance(found := self.item(position), list):
            raise InputError(f"its operand {position + 1} must be a list")
        return found

    def saved_type(self, position: int) -> SavedType:
        self.item(position)
        return self.translation.types[self.op.operands[position]]

    def rank(self, position: int) -> int:
        """An operand's saved rank."""
        return len(self.saved_type(position).dims)

    def known(self, position: int) -> list[Any] | None:
        """An operand's elements, if the program spells them out."""
        found = self.item(position)
        parts = [self.translation.literals.get(part) for part in (found if isinstance(found, list) else [found])]
        return None if None in parts else [element for part in parts for element in part or ()]

    def fixed(self, position: int, what: str) -> list[int]:
        """The integers in an operand that decides how the op is translated."""
        if (found := self.known(position)) is None:
            raise UntranslatableError(f"{what} computed at run time")
        return list(map(int, found))

    def axis(self, position: int) -> int:
        (axis,) = self.fixed(position, "an axis")
        return axis

    def vector(self, position: int) -> SSAValue:
        """An operand that lists integers, as an int64 vector. Paddle takes scalars and lists of them too."""
        found, saved = self.item(position), self.saved_type(position)
        if not isinstance(found, list) and (saved.dtype, len(saved.dims)) == ("int64", 1):
            return found
        if (listed := self.known(position)) is not None:
            return self.constant(listed, "int64")
        parts = found if isinstance(found, list) else [found]
        return self.emit("concat", *(self.emit("flatten", self.emit("cast", part, to="int64")) for part in parts))

    def scalar(self, position: int, like: SSAValue | str) -> SSAValue:
        """An operand with one element, at rank 0 and in the given dtype or that of another tensor."""
        listed = self.known(position)
        value = self.number(listed[0]) if listed and len(listed) == 1 else self.emit("reshape", self[position], [])
        return self.emit("cast", value, to=like) if isinstance(like, str) else self.emit("cast_like", value, like)

    def number(self, value: float) -> SSAValue:
        return self.constant(value, "float64" if isinstance(value, float) else "int64")

    def constant(self, elements: Any, dtype: str) -> SSAValue:
        """Add a constant. Paddle saves numbers as doubles, so the ends of an integer range arrive rounded."""
        array = np.array(elements, object)
        if dtype in dtypes.INTEGERS:
            low, high = dtypes.integer_range(dtype)
            array = np.reshape(np.array([int(min(max(item, low), high)) for item in array.flat], object), array.shape)
        with np.errstate(all="ignore"):
            array = array.astype(dtypes.numpy_dtype(dtype))
        value = self.builder.constant(array)
        self.translation.literals[value] = array.ravel().tolist()
        return value

    def emit_all(self, name: str, *operands: Operand, **settings: Any) -> Sequence[SSAValue]:
        """Add an op. Integers and lists become int64 constants, and a float takes the last tensor operand's dtype."""
        tensors = [operand for operand in operands if isinstance(operand, SSAValue)]

        def as_value(operand: Operand) -> SSAValue | None:
            if operand is None or isinstance(operand, SSAValue):
                return operand
            if isinstance(operand, float):
                return self.builder.one("cast_like", self.number(operand), tensors[-1])
            return self.constant(operand, "int64")

        return self.builder.add(name, *map(as_value, operands), **settings)

    def emit(self, name: str, *operands: Operand, **settings: Any) -> SSAValue:
        return self.emit_all(name, *operands, **settings)[0]

    def size(self, x: SSAValue, axis: int) -> SSAValue:
        return self.emit("gather", self.emit("shape_of", x), axis)

    def filled_like(self, x: SSAValue, value: float) -> SSAValue:
        return self.emit("full", self.emit("shape_of", x), self.emit("cast_like", self.number(value), x))

    def channels_first(self, x: SSAValue) -> SSAValue:
        """Return `x` with its channels on axis 1, for the ops that know no other layout."""
        return self.emit("move_axis", x, source=-1, destination=1) if self.channels_last else x

    def in_own_layout(self, x: SSAValue) -> SSAValue:
        """Undo `channels_first`."""
        return self.emit("move_axis", x, source=1, destination=-1) if self.channels_last else x
