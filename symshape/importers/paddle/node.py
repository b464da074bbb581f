"""A saved Paddle op, with Paddle's ways to pass sizes and numbers, and the table of Paddle's translators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers import kit
from symshape.importers.digests import digest_of
from symshape.importers.kit import Emitter, Item, Operand, Outputs, Translators
from symshape.importers.paddle.saved import SavedOp, SavedType, SavedValue
from symshape.ir import Payload, SymOp, Tensor, dtypes
from symshape.ir.types import ANY_SIZE, UNKNOWN
from symshape.rules.constants import identity
from symshape.rules.unary import cast

__all__ = ["TRANSLATORS", "Node", "Outputs", "plain", "shape_rule", "translates"]

_BOOKKEEPING = frozenset({"name", "op_callstack", "place", "stop_gradient", "struct_name"})


class DoubtedRankError(Exception):
    """A translator has asked for a rank that may be saved falsely."""

    def __init__(self, position: int) -> None:
        self.position = position


class Node(kit.Node):
    """Its `op_type` lacks the mark of an op that works in place, and its `opset` is the file format's version."""

    def __init__(
        self,
        emitter: Emitter,
        op: SavedOp,
        inputs: Sequence[Item | None],
        input_types: Sequence[SavedType | None],
        outputs: Sequence[str],
        version: int,
    ) -> None:
        super().__init__(emitter, op.name.removesuffix("_"), version, inputs, outputs, op.attributes)
        self.op = op
        self.input_types = input_types
        self.tried_ranks: dict[int, int] = {}
        """For inputs whose saved ranks are in doubt, the ones that this translation is for."""

    def stand_in(self, why: str = "") -> list[Item | None]:
        return self.unknown_results(f"{self.op_type} {why}".strip(), self.op.results)

    def unknown_results(self, kind: str, results: Sequence[SavedValue]) -> list[Item | None]:
        """Append an `unknown_op` that gives these of the op's results."""
        operands = []
        for item in filter(None, self.inputs):
            operands += item if isinstance(item, list) else [item]
        groups = [saved.type.items if saved.type.kind == "list" else (saved.type,) for saved in results]
        types = [_outline(saved) for group in groups for saved in group]
        values = iter(self.add("unknown_op", *operands, kind=kind, types=types, digest=_digest(self.op)))
        return [
            [next(values) for _ in group] if saved.type.kind == "list" else next(values)
            for saved, group in zip(results, groups, strict=True)
        ]

    def declared_type(self, position: int) -> Tensor:
        value = self.input(position)
        saved = self.saved_type(position)
        if isinstance(value.owner, SymOp) and value.owner.declaration.traits.opaque and _is_placeholder(saved):
            return UNKNOWN
        dtype = saved.dtype
        if saved.may_have_false_dtype:
            dtype = _last_cast(value) or dtype
        return Tensor(dtype, [ANY_SIZE] * len(saved.dims))

    def rank_of(self, position: int) -> int:
        if not self.saved_type(position).rank_errors:
            return super().rank_of(position)
        if position not in self.tried_ranks:
            raise DoubtedRankError(position)
        return self.tried_ranks[position]

    def has_rank(self, position: int, rank: int) -> bool:
        """Whether an input is saved with this rank, where the usual translation serves as well. A yes is checked."""
        if self.saved_type(position).rank_errors:
            return False
        dims = self.declared_type(position).dims
        return dims is not None and len(dims) == rank and self.rank_of(position) == rank

    def has_dtype(self, position: int, among: frozenset[str]) -> bool:
        """Whether an input is saved with one of these dtypes, which the usual translation would refuse."""
        return self.declared_type(position).dtype in among and self.dtype_of(position) in among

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
        if (listed := self.elements(position)) is not None:
            return self.constant(listed, "int64")
        is_list = isinstance(self.inputs[position], list)
        parts = self.input_list(position) if is_list else [self.input(position)]
        vectors = [self.one("flatten", self.one("cast", part, to="int64")) for part in parts]
        return self.one("concat", *vectors) if is_list else vectors[0]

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
            clamped = [int(min(max(item, low), high)) for item in array.flat]
            array = np.array(clamped, object).reshape(array.shape)
        with np.errstate(all="ignore"):
            return super().constant(array.astype(dtypes.numpy_dtype(dtype)))

    def filled_like(self, x: SSAValue, value: float) -> SSAValue:
        return self.one("full", self.one("shape_of", x), self.constant_like(value, x))

    def places(self, x: SSAValue, axis: int) -> SSAValue:
        """Return the indices of an axis."""
        return self.one("arange", 0, self.size(x, axis), 1)

    def shape(self, *sizes: SSAValue | int) -> SSAValue:
        return self.one("stack", *(self.constant(size) if isinstance(size, int) else size for size in sizes))

    def demand_equal(self, a: SSAValue, b: Operand, what: str) -> None:
        self.add("demand", self.one("equal", a, b), what=what)

    def demand_shape(self, x: SSAValue, shape: SSAValue, what: str) -> None:
        self.demand_equal(self.one("shape_of", x), shape, what)

    def demand_elements(self, x: SSAValue) -> None:
        """For the kernels that fail on an empty tensor."""
        self.add("demand", self.one("greater", self.one("shape_of", x), 0), what="the operand cannot be empty")

    def from_front(self, axis: int) -> int:
        """Return an axis of the first input. Only a negative one needs the saved rank."""
        return axis if axis >= 0 else axis + self.rank_of(0)

    def along_axis(
        self, compute: Callable[[SSAValue], Sequence[SSAValue]], x: SSAValue | None = None
    ) -> Sequence[SSAValue]:
        """Apply `compute` to `x`, or the first input. Paddle lets a scalar have the axes 0 and -1, and gives scalars.

        What is saved as a scalar may have a higher rank, so this serves for any.
        """
        x = x or self.input(0)
        if self.saved_type(0).dims:
            return compute(x)
        rank = self.one("shape_of", self.one("shape_of", x))
        results = compute(self.one("expand", x, [1]))
        return [self.one("reshape", y, self.one("slice", self.one("shape_of", y), [0], rank)) for y in results]

    @property
    def channels_last(self) -> bool:
        return self.string("data_format", "NCHW").endswith("C")

    def spatial_axes(self, count: int) -> range:
        first = 1 if self.channels_last else 2
        return range(first, first + count)

    def channels_first(self, x: SSAValue) -> SSAValue:
        """Return `x` with its channels on axis 1, for the ops that know no other layout."""
        return self.one("move_axis", x, source=-1, destination=1) if self.channels_last else x

    def in_own_layout(self, x: SSAValue) -> SSAValue:
        """Undo `channels_first`."""
        return self.one("move_axis", x, source=1, destination=-1) if self.channels_last else x


def _last_cast(value: SSAValue) -> str | None:
    """Return the dtype that a value was cast to, if the ops since have kept it."""
    op = value.owner
    while isinstance(op, SymOp) and (op.declaration.traits.keeps_dtype or op.declaration is identity):
        op = op.operands[0].owner
    return op.given_attributes["to"] if isinstance(op, SymOp) and op.declaration is cast else None


def _is_placeholder(saved: SavedType) -> bool:
    """Whether it is what Paddle saves for a type that it did not work out."""
    return saved.dtype == "float32" and not saved.dims


def _digest(op: SavedOp) -> str | None:
    attributes = _telling_attributes(op)
    for number, block in enumerate(op.blocks):
        attributes[f"region {number}"] = [(inner.name, _telling_attributes(inner)) for inner in block.walk()]
    return digest_of(attributes)


def _telling_attributes(op: SavedOp) -> dict[str, object]:
    """Leave out those that only say what it is called, where it runs and how it is trained."""
    return {name: value for name, value in op.attributes.items() if name not in _BOOKKEEPING}


def _outline(saved: SavedType) -> Tensor:
    """Return what is believed of an unknown op's result. A sparse type does not say which dims are sparse."""
    if _is_placeholder(saved):
        return UNKNOWN
    dtype = None if saved.may_have_false_dtype else saved.dtype
    if saved.kind == "dense":
        return Tensor(dtype, None if saved.rank_errors else [ANY_SIZE] * len(saved.dims))
    return Tensor(dtype) if saved.kind in ("coo", "csr") else UNKNOWN


TRANSLATORS: Translators[Node] = Translators("paddle")
translates = TRANSLATORS.translates
plain = TRANSLATORS.plain
shape_rule = TRANSLATORS.shape_rule
