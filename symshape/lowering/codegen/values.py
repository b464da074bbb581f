"""What a value of the program has become in the emitted function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from symshape.dims import Dim
from symshape.ir import Op, OptionalType, SequenceType, Tensor, Type
from symshape.lowering.codegen.code import Code, fill
from symshape.lowering.targets import Target


@dataclass(eq=False)
class Value:
    code: Code
    type: Type
    """As its rule gave it, which rests on no later op's demands."""
    simplest: Type
    """As it is reported."""
    on_host: Code | None = None
    """Code for it as a NumPy array, where that takes no copy from the device."""
    elements: tuple[Dim, ...] | None = None
    """Its integers, if they are all known."""
    scalar: float | None = None
    """Its number, if it is a constant of rank 0."""
    origin: Application | None = None

    @property
    def name(self) -> str:
        """Its variable. A constant has none, and gives its expression."""
        return self.code.text

    @property
    def dtype(self) -> str | None:
        return self.type.dtype if isinstance(self.type, Tensor) else None

    @property
    def dims(self) -> tuple[Dim, ...] | None:
        return self.simplest.dims if isinstance(self.simplest, Tensor) else None


class Application(NamedTuple):
    op: Op[..., Any]
    operands: Sequence[Value]


def made_on_host(code: Code, given: Type, target: Target) -> Value:
    return Value(fill("cupy.asarray({})", code) if target.on_device else code, given, given, on_host=code)


def dtypes_of(given: Type) -> Iterator[str]:
    if isinstance(given, OptionalType):
        yield from dtypes_of(given.element)
    elif isinstance(given, Tensor | SequenceType) and given.dtype is not None:
        yield given.dtype
