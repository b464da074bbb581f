"""An op of another MLIR dialect as a translator sees it, and the table of those translators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers import kit
from symshape.importers.digests import digest_of
from symshape.importers.kit import Emitter, Outputs, Translators
from symshape.importers.kit.node import REQUIRED, T
from symshape.importers.mlir.records import Block, Module, Operation, Value
from symshape.ir import Payload, Tensor
from symshape.ir.declared import Declared
from symshape.ir.types import ANY_SIZE

__all__ = ["TRANSLATORS", "Node", "Outputs", "plain", "shape_rule", "translates"]


class Walk(Protocol):
    """What a node needs of the translation around it."""

    emitter: Emitter
    module: Module
    values: dict[Value, SSAValue]

    def body_of(self, name: str) -> Block | None: ...

    def inline(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]: ...

    def inline_unnamed(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]: ...

    def inline_as(self, op: Operation, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]: ...


class Node(kit.Node):
    """Its `op_type` has the dialect. A scalar is a tensor of rank 0, and an `index` is an int64.

    MLIR's types are no hints: each value is held to its own. So a translation may rest on a static size too.
    """

    def __init__(self, translation: Walk, op: Operation, inputs: Sequence[SSAValue]) -> None:
        super().__init__(translation.emitter, op.name, 0, inputs, ["wanted"] * len(op.results), op.attributes)
        self.op = op
        self.translation = translation

    def stand_in(self, why: str = "") -> Sequence[SSAValue]:
        captured = [self.translation.values[value] for region in self.op.regions for value in region.captured()]
        types = [result.type.filled(lambda _axis: ANY_SIZE) for result in self.op.results]
        kind = f"{self.op_type} {why}".strip()
        inner = [op.name for region in self.op.regions for op in region.walk()]
        digest = digest_of({**self.attributes, "regions": inner} if inner else self.attributes)
        return self.add("unknown_op", *self.inputs, *captured, kind=kind, types=types, digest=digest, sized=True)

    def declared_type(self, position: int) -> Tensor:
        return self.operand_type(position).filled(lambda _axis: ANY_SIZE)

    def operand_type(self, position: int) -> Declared:
        self.input(position)
        return self.op.operands[position].type

    def dtype_of(self, position: int) -> str:
        return self.operand_type(position).dtype or self.unknown("on elements of this type")

    def rank_of(self, position: int) -> int:
        sizes = self.operand_type(position).sizes
        return self.unknown("on an unranked operand") if sizes is None else len(sizes)

    def result_dtype(self, position: int = 0) -> str:
        return self.op.results[position].type.dtype or self.unknown("to elements of this type")

    def result_sizes(self, position: int = 0) -> tuple[int | None, ...]:
        """None stands for a dynamic size."""
        sizes = self.op.results[position].type.sizes
        return self.unknown("with an unranked result") if sizes is None else sizes

    def integers(self, name: str, default: T = REQUIRED) -> tuple[int, ...] | T:
        """They may be written as `dense` elements too, which come flattened."""
        if isinstance(given := self.attributes.get(name), Payload):
            return tuple(map(int, given.load().flat))
        return super().integers(name, default)

    def alike(self, *positions: int) -> list[SSAValue]:
        """Return these operands, or all, and demand one shape of those that are no scalars. Nothing broadcasts."""
        positions = positions or tuple(range(len(self.inputs)))
        shaped = {self.input(at): self.operand_type(at).sizes for at in positions if self.operand_type(at).sizes != ()}
        kinds = set(shaped.values())
        if len(shaped) > 1 and (len(kinds) > 1 or any(sizes is None or None in sizes for sizes in kinds)):
            self.add("same_shapes", *shaped)
        return [self.input(at) for at in positions]

    def region(self, number: int = 0) -> Block:
        if number >= len(self.op.regions):
            raise InputError(f"region {number} is missing")
        return self.op.regions[number]

    def function(self, name: str) -> Block:
        return self.translation.body_of(name) or self.unknown(
            f"of @{name}, whose body is missing or has several blocks"
        )

    def inline(self, block: Block, *arguments: SSAValue) -> list[SSAValue]:
        """Translate a region or a function here, and return what it yields."""
        return self.translation.inline(block, arguments)

    def inline_unnamed(self, block: Block, *arguments: SSAValue) -> list[SSAValue]:
        """For a loop's test, which is copied before the loop and into it. Neither copy's types hold for every run."""
        return self.translation.inline_unnamed(block, arguments)

    def inline_as_one(self, block: Block, *arguments: SSAValue) -> list[SSAValue]:
        """Like `inline`, but its ops count as part of this one. Its values get no names, so scalars may be tensors."""
        return self.translation.inline_as(self.op, block, arguments)


TRANSLATORS: Translators[Node] = Translators("mlir")
translates = TRANSLATORS.translates
plain = TRANSLATORS.plain
shape_rule = TRANSLATORS.shape_rule

ON_OTHER_ELEMENTS: dict[str, Callable[[Node], Outputs]] = {}
"""The translators for ops on elements that have no dtype, such as quantised ones."""


def translator_of(op: Operation) -> Callable[[Node], Outputs] | None:
    types = (value.type for value in (*op.operands, *op.results))
    if op.name in ON_OTHER_ELEMENTS and any(dtype is None and sizes is not None for dtype, sizes in types):
        return ON_OTHER_ELEMENTS[op.name]
    return TRANSLATORS.find(op.name)


Idiom = Callable[[Node, Block], Sequence[SSAValue] | None]
IDIOMS: list[Idiom] = []
"""Each may recognise a callee's body, and give the call's results in fewer ops."""


@translates("func.call")
def _call(node: Node) -> Outputs:
    body = node.function(node.string("callee"))
    recognised = (results for idiom in IDIOMS if (results := idiom(node, body)) is not None)
    return next(recognised, None) or node.inline(body, *node.inputs)
