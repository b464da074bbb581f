"""Every use of xDSL's private API. The minor version is pinned for the sake of this module."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import AnyFloat, FusedLoc, UnknownLoc
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues, Use

if TYPE_CHECKING:
    from xdsl.parser import AttrParser, Parser
    from xdsl.printer import Printer

OpT = TypeVar("OpT", bound=Operation)
NOWHERE = UnknownLoc()

_new = object.__new__
set_frozen = object.__setattr__
"""Sets a field of a new attribute."""

operands_of: Callable[[Operation], Sequence[SSAValue]] = attrgetter("_operands")
"""`op.operands`, without the view that it builds."""

type_of: Callable[[SSAValue], Attribute] = attrgetter("_type")


class _Result(OpResult):
    """A result that is hashed in C: inference looks every value up several times."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def _result(result_type: Attribute, op: Operation, index: int) -> OpResult:
    result = _new(_Result)
    result._type = result_type
    result.op = op
    result.index = index
    return result


def fused_location(locations: Attribute, metadata: Attribute) -> FusedLoc:
    """`FusedLoc(locations, metadata)`, without the verification that takes nearly all of its time."""
    location = _new(FusedLoc)
    set_frozen(location, "locations", locations)
    set_frozen(location, "metadata", metadata)
    return location


def append_op(
    block: Block,
    op_class: type[OpT],
    operands: Sequence[SSAValue],
    results: int,
    result_type: Attribute,
    properties: dict[str, Attribute],
    place: object = NOWHERE,
) -> OpT:
    """Create one of our ops at the end of a block, in a quarter of the time that `create` and `add_op` take."""
    op = _new(op_class)
    if operands:
        uses = []
        for index, operand in enumerate(operands):
            uses.append(use := _new(Use))
            use._operation = op
            use._index = index
            if (other := operand.first_use) is not None:
                use._next_use = other
                other._prev_use = use
            operand.first_use = use
        op._operands = SSAValues(operands)
        op._operand_uses = tuple(uses)
    if results == 1:
        op.results = SSAValues((_result(result_type, op, 0),))
    else:
        op.results = SSAValues([_result(result_type, op, index) for index in range(results)])
    op.properties = properties
    op.attributes = {}
    op._place = place  # type: ignore[attr-defined]
    op.parent = block
    if (last := block._last_op) is None:
        block._first_op = op
    else:
        last._next_op = op
        op._prev_op = last
    block._last_op = op
    return op


def ops_of(block: Block) -> list[Operation]:
    """`list(block.ops)`, without its iterator's overhead."""
    ops = []
    op = block._first_op
    while op is not None:
        ops.append(op)
        op = op._next_op
    return ops


def set_type(value: SSAValue, new_type: Attribute) -> None:
    """Retype a value in place, so that whoever holds it can go on using it."""
    value._type = new_type


class BlockReader:
    """Mixed into a parser, it lets that read a block's ops in its own way."""

    def read_ops(self, block: Block) -> None:
        raise NotImplementedError

    def _parse_block_body(self, block: Block) -> None:
        self.read_ops(block)


def source_text(parser: AttrParser) -> str:
    return str(parser.lexer.input.content)


def resume(parser: AttrParser, position: int) -> None:
    parser._resume_from(position)


def mend_lexer(parser: AttrParser) -> None:
    """Let SSA names have letters beyond ASCII, and refuse a string that never ends without trying 2**n ways."""
    string = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')
    parser.lexer._unescaped_characters_regex = string  # type: ignore[attr-defined]
    parser.lexer._suffix_id = re.compile(r"([0-9]+|(?![0-9])[\w$.-]+)")  # type: ignore[attr-defined]


def mend_dense_floats(parser: AttrParser) -> None:
    """Read a hex element of `dense<...>` as a float's bits, as MLIR does. xDSL takes minus infinity for 4.3e9."""

    class Element(parser._TensorLiteralElement):  # type: ignore[name-defined,misc]
        def to_type(self, parser: AttrParser, element_type: Any) -> Any:
            if isinstance(element_type, AnyFloat) and self.span.text.startswith("0x"):
                return next(element_type.iter_unpack(self.value.to_bytes(element_type.compile_time_size, "little")))
            return super().to_type(parser, element_type)

    parser._TensorLiteralElement = Element


def next_text(parser: AttrParser) -> str:
    """The text of the token that the parser stands on."""
    return parser._current_token.text


def defined_values(parser: Parser) -> dict[str, Any]:
    return parser.ssa_values


def printed_names(printer: Printer) -> dict[SSAValue, str]:
    """The names that the printer has chosen, or is to use."""
    return printer._ssa_values
