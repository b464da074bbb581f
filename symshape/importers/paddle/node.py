"""A saved Paddle op, with Paddle's ways to pass sizes and numbers, and the table of Paddle's translators."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers import kit
from symshape.importers.kit import Emitter, Item, Outputs, Translators
from symshape.importers.paddle.saved import SavedOp, SavedType, SavedValue
from symshape.ir import Payload, Tensor, dtypes
from symshape.ir.types import ANY_SIZE, UNKNOWN

__all__ = ["TRANSLATORS", "Node", "Outputs", "plain", "translates"]


class Node(kit.Node):
    """Its `op_type` lacks the mark of an op that works in place."""

    def __init__(
        self,
        emitter: Emitter,
        op: SavedOp,
        inputs: Sequence[Item | None],
        input_types: Sequence[SavedType | None],
        outputs: Sequence[str],
    ) -> None:
        super().__init__(emitter, op.name.removesuffix("_"), 0, inputs, outputs, op.attributes)
        self.op = op
        self.input_types = input_types

    def stand_in(self, why: str = "") -> list[Item | None]:
        return self.unknown_results(f"{self.op_type} {why}".strip(), self.op.results)

    def unknown_results(self, kind: str, results: Sequence[SavedValue]) -> list[Item | None]:
        """Append an `unknown_op` that gives these of the op's results."""
        operands = [value for item in self.inputs if item for value in (item if isinstance(item, list) else [item])]
        groups = [saved.type.items if saved.type.kind == "list" else (saved.type,) for saved in results]
        types = [_outline(saved) for group in groups for saved in group]
        values = iter(self.add("unknown_op", *operands, kind=kind, types=types))
        return [
            [next(values) for _ in group] if saved.type.kind == "list" else next(values)
            for saved, group in zip(results, groups, strict=True)
        ]

    def declared_type(self, position: int) -> Tensor:
        saved = self.saved_type(position)
        return Tensor(saved.dtype, [ANY_SIZE] * len(saved.dims))

    def saved_type(self, position: int) -> SavedType:
        if not self.has(position) or (saved := self.input_types[position]) is None:
            raise InputError(f"input {position} is missing")
        return saved

    def dtype(self) -> str | None:
        """The `dtype` attribute, where it names one."""
        given = self.attributes.get("dtype")
        return given if given in dtypes.NUMBERS | dtypes.BOOL else None

    def integer_list(self, name: str) -> list[int]:
        """Paddle may leave an empty list out."""
        return list(self.integers(name, ()))

    def axis(self, position: int) -> int:
        (axis,) = self.fixed(position, "an axis")
        return axis

    def vector(self, position: int) -> SSAValue:
        """An input that lists integers, as an int64 vector. Paddle takes scalars and lists of them too."""
        saved = self.saved_type(position)
        if (saved.kind, saved.dtype, len(saved.dims)) == ("dense", "int64", 1):
            self.rank_of(position)
            return self.input(position)
        if (listed := self.elements(position)) is not None:
            return self.constant(listed, "int64")
        parts = self.input_list(position) if saved.kind == "list" else [self.input(position)]
        return self.one("concat", *(self.one("flatten", self.one("cast", part, to="int64")) for part in parts))

    def scalar(self, position: int, like: SSAValue | str) -> SSAValue:
        """An input with one element, at rank 0 and in the given dtype or that of another tensor."""
        listed = self.elements(position)
        if listed and len(listed) == 1:
            value = self.constant(listed[0])
        else:
            value = self.one("reshape", self.input(position), [])
        return self.one("cast", value, to=like) if isinstance(like, str) else self.one("cast_like", value, like)

    def constant(self, value: Any, dtype: str | None = None) -> SSAValue:
        """Paddle saves numbers as doubles, so the ends of an integer range arrive rounded."""
        if dtype is None or isinstance(value, Payload):
            return super().constant(value)
        array = np.array(value, object)
        if dtype in dtypes.INTEGERS:
            low, high = dtypes.integer_range(dtype)
            array = np.reshape(np.array([int(min(max(item, low), high)) for item in array.flat], object), array.shape)
        with np.errstate(all="ignore"):
            return super().constant(array.astype(dtypes.numpy_dtype(dtype)))

    def filled_like(self, x: SSAValue, value: float) -> SSAValue:
        return self.one("full", self.one("shape_of", x), self.constant_like(value, x))

    @property
    def channels_last(self) -> bool:
        return self.string("data_format", "NCHW").endswith("C")

    def channels_first(self, x: SSAValue) -> SSAValue:
        """Return `x` with its channels on axis 1, for the ops that know no other layout."""
        return self.one("move_axis", x, source=-1, destination=1) if self.channels_last else x

    def in_own_layout(self, x: SSAValue) -> SSAValue:
        """Undo `channels_first`."""
        return self.one("move_axis", x, source=1, destination=-1) if self.channels_last else x


def _outline(saved: SavedType) -> Tensor:
    """Return what is believed of an unknown op's result. A sparse type does not say which dims are sparse."""
    if saved.dtype == "float32" and not saved.dims:  # what Paddle saves for a type that it did not work out
        return UNKNOWN
    if saved.kind == "dense":
        return Tensor(saved.dtype, [ANY_SIZE] * len(saved.dims))
    return Tensor(saved.dtype) if saved.kind in ("coo", "csr") else UNKNOWN


TRANSLATORS: Translators[Node] = Translators()
translates = TRANSLATORS.translates
plain = TRANSLATORS.plain
