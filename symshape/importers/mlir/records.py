"""A program of other dialects as plain records, whether it came from text or from xDSL."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from symshape.ir.declared import Declared


@dataclass(eq=False)
class Value:
    name: str
    type: Declared
    maker: Operation | None = field(default=None, repr=False)
    attributes: dict[str, Any] = field(default_factory=dict)
    """Those of a function's argument."""
    location: str = ""


@dataclass(eq=False)
class Block:
    """A region, which has one block. Its last op yields its results."""

    arguments: list[Value]
    ops: list[Operation]

    @property
    def yielded(self) -> list[Value]:
        return self.ops[-1].operands if self.ops and not self.ops[-1].results else []

    def walk(self) -> Iterator[Operation]:
        for op in self.ops:
            yield op
            for region in op.regions:
                yield from region.walk()

    def captured(self) -> list[Value]:
        """Return the outer values that it uses."""
        ops = list(self.walk())
        inner = {value for op in ops for region in op.regions for value in region.arguments}
        inner.update(self.arguments, *(op.results for op in ops))
        return list(dict.fromkeys(value for op in ops for value in op.operands if value not in inner))


@dataclass(eq=False)
class Operation:
    """Operands and attributes are those of the generic form, however the op was written."""

    name: str
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    regions: list[Block] = field(default_factory=list)
    position: str = ""
    """In the text: `file:line:column`."""
    location: str = ""
    """What stands in its `loc(...)`."""

    def gives(self, *types: Declared) -> None:
        self.results = [Value("", declared, self) for declared in types]


@dataclass
class Module:
    functions: dict[str, Operation]
    """A function's region has its parameters. One that is only declared has none."""
    locations: dict[str, str] = field(default_factory=dict)
    """What each `#loc` alias stands for."""
