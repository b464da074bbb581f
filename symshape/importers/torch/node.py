"""A node of an exported graph, with ATen's ways to pass sizes and numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers import kit
from symshape.importers.kit import Emitter, Translators
from symshape.importers.torch.memory import Memory
from symshape.importers.torch.promotion import NUMBER, REAL_PARTS, SCALAR, TENSOR, complex_of, result_type
from symshape.importers.torch.saved import SavedType, leaves
from symshape.ir import Tensor
from symshape.ir.dtypes import FLOATS, INEXACT, numpy_dtype
from symshape.ir.types import ANY_SIZE, UNKNOWN

Value: TypeAlias = SSAValue
Size: TypeAlias = int | SSAValue
Number: TypeAlias = int | float | complex | SSAValue
"""A tensor, or a Python number that is written out or computed."""


class Node(kit.Node):
    """Its inputs are its arguments in order, and its attributes the same by name. Defaults are not among them."""

    def __init__(
        self,
        emitter: Emitter,
        memory: Memory,
        op_type: str,
        arguments: Sequence[tuple[str, Any]],
        outputs: Sequence[str],
        result_types: Sequence[SavedType],
    ) -> None:
        super().__init__(emitter, op_type, 0, [given for _, given in arguments], outputs, dict(arguments))
        self.memory = memory
        self.arguments = arguments
        self.result_types = result_types
        self.viewed: Value | None = None
        """The operand of which the results are views."""
        self.may_share: Sequence[Value] = ()
        """The operands whose memory the results may or may not share."""
        self.gives_size = False
        """Whether the graph asserts that the result is not negative."""
        self.forwards = False
        """Whether a result that is a tensor of the program already is that very tensor, and no copy."""

    def values(self) -> list[Value]:
        return [given for given in leaves(list(self.inputs)) if isinstance(given, SSAValue)]

    def stand_in(self, why: str = "") -> Sequence[Value]:
        self.may_alias()
        return self.unknown_results(f"{self.op_type} {why}".strip(), self.result_types)

    def unknown_results(self, kind: str, types: Sequence[SavedType]) -> Sequence[Value]:
        return self.add("unknown_op", *self.values(), kind=kind, types=list(map(outline, types)))

    def uncomputed(self, shape: Value, dtype: str) -> Value:
        """Return a result of which only the type is known, and that lowering refuses by this op's name."""
        return TRANSLATORS.by_shape_rule(self, self.op_type, shape, *self.values(), dtype=dtype)[0]

    def is_contiguous(self, x: Value) -> bool:
        return self.memory.slots[x].is_contiguous

    def may_alias(self) -> None:
        """Say that the results may share the first operand's memory, in a way that is not followed."""
        self.viewed = None
        self.may_share = self.values()[:1]

    # What the file says of the operands.

    def declared_type(self, position: int) -> Tensor:
        return outline(self.saved(self.input(position)))

    def saved(self, x: Value) -> SavedType:
        return self.memory.slots[x].saved

    def _checked(self, x: Value) -> tuple[str, int]:
        slot = self.memory.slots[x]
        if slot.saved.dtype is None:
            self.unknown("on an operand whose dtype is not known")
        if not slot.is_checked:
            slot.is_checked = True
            self.add("declared_as", x, dtype=slot.saved.dtype, rank=len(slot.saved.sizes))
        return slot.saved.dtype, len(slot.saved.sizes)

    def dtype(self, x: Value) -> str:
        """Return an operand's declared dtype, which inference then checks, as it does the rank."""
        return self._checked(x)[0]

    def rank(self, x: Value) -> int:
        return self._checked(x)[1]

    def axis(self, x: Value, dim: int) -> int:
        """Count an axis from the front. A scalar has the axes 0 and -1."""
        rank = max(self.rank(x), 1)
        if not -rank <= dim < rank:
            raise InputError(f"axis {dim} is out of range for rank {self.rank(x)}")
        return dim % rank

    # Dtypes.

    @property
    def default_float(self) -> str:
        """PyTorch's default dtype, which is a setting of the process. Only the result's dtype shows it."""
        recorded = next((saved.dtype for saved in self.result_types), None) or ""
        return recorded if recorded in FLOATS else REAL_PARTS.get(recorded, "float32")

    def common_dtype(self, *operands: Number | None, inexact: bool = False) -> str:
        """Return the dtype that ATen promotes to. With `inexact`, integers and bools become floats."""
        dtype = result_type(self._weighed(operand) for operand in operands if operand is not None)
        return self.default_float if inexact and dtype not in INEXACT else dtype

    def _weighed(self, operand: Number) -> tuple[int, str]:
        if isinstance(operand, SSAValue):
            dtype, rank = self._checked(operand)
            if not self.saved(operand).is_number:
                return (TENSOR if rank else SCALAR), dtype
        else:
            dtype = np.dtype(type(operand)).name
        if dtype in INEXACT:
            dtype = self.default_float if dtype in FLOATS else complex_of(self.default_float)
        return NUMBER, dtype

    def cast(self, x: Number, dtype: str) -> Value:
        if not isinstance(x, SSAValue):
            with np.errstate(all="ignore"):
                return self.constant(np.array(x).astype(numpy_dtype(dtype)).item(), dtype)
        if x in self.memory.slots and self.dtype(x) == dtype:
            return x
        return self.one("cast", x, to=dtype, saturate=not dtype.startswith("float8"))

    def promote(self, *operands: Number, inexact: bool = False) -> list[Value]:
        dtype = self.common_dtype(*operands, inexact=inexact)
        return [self.cast(operand, dtype) for operand in operands]

    def scaled(self, x: Value, factor: Number) -> Value:
        if factor == 1:
            return x
        return self.one("mul", x, self.one("cast_like", self.as_value(factor), x))

    # Sizes.

    def as_value(self, given: Number) -> Value:
        return given if isinstance(given, SSAValue) else self.constant(given)

    def vector(self, sizes: Sequence[Size]) -> Value:
        if len(written := [size for size in sizes if isinstance(size, int)]) == len(sizes):
            return self.constant(written, "int64")
        return self.one("stack", *(self.cast(size, "int64") for size in sizes))

    def shape(self, x: Value, start: int = 0, end: int | None = None) -> Value:
        return self.one("shape_of", x, start=start, end=end)

    def joined(self, *parts: Value | Sequence[Size]) -> Value:
        """Return the shape that is made of these runs of sizes."""
        return self.one("concat", *(part if isinstance(part, SSAValue) else self.vector(part) for part in parts))

    def require(self, a: Size, relation: str, b: Size, what: str) -> None:
        """Demand a comparison, such as `less_equal`, of two sizes or of each pair in two vectors."""
        self.add("demand", self.one(relation, a, b), what=what)

    def require_filled(self, sizes: Value, what: str) -> None:
        self.require(sizes, "greater_equal", 1, f"{what} cannot be empty")

    def require_shape(self, x: Value, shape: Value, what: str) -> None:
        self.require(self.shape(x), "equal", shape, what)

    # Compositions that many ops need.

    def full(self, shape: Value, value: Number, dtype: str) -> Value:
        return self.one("full", shape, self.cast(value, dtype))

    def count_up(self, size: Size) -> Value:
        return self.one("arange", self.constant(0), size, 1)

    def cut(self, x: Value, axis: int, start: Size, end: Size = MAX_SIZE, step: Size = 1) -> Value:
        return self.one("slice", x, self.vector([start]), self.vector([end]), [axis], self.vector([step]))

    def along_axis(self, x: Value, compute: Callable[[Value], Sequence[Value]]) -> Sequence[Value]:
        """Apply `compute` to an operand. A scalar goes in as a vector, and gives scalars."""
        if self.rank(x):
            return compute(x)
        return [self.one("reshape", result, []) for result in compute(self.one("flatten", x))]

    def batched(self, x: Value, rank: int, compute: Callable[[Value], Sequence[Value]]) -> Sequence[Value]:
        """Apply `compute`, which takes this rank, to an operand that may lack the batch axis."""
        if self.rank(x) != rank - 1:
            return compute(x)
        return [self.one("squeeze", result, [0]) for result in compute(self.one("unsqueeze", x, [0]))]


def outline(saved: SavedType) -> Tensor:
    return Tensor(saved.dtype, [ANY_SIZE] * len(saved.sizes)) if saved.dtype else UNKNOWN


TRANSLATORS: Translators[Node] = Translators("torch")
