"""Building programs. Results are left untyped: inference is a pass of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from symshape.dims import Dim
from symshape.errors import LimitError
from symshape.ir.declaration import SKIPPED, Op
from symshape.ir.literals import Literal, Payload, freeze
from symshape.ir.provenance import Place, set_name
from symshape.ir.registry import BUILT_IN, op_named
from symshape.ir.structure import ENTRY, AssumeOp, FuncOp, IfOp, LoopOp, ReturnOp, YieldOp
from symshape.ir.types import UNKNOWN, Type
from symshape.ir.xdsl_private import NOWHERE, append_op
from symshape.limits import MAX_OPS, MAX_REGION_DEPTH

Values = Sequence[SSAValue]
Body = Callable[..., Values]
"""Builds a region from its arguments, and returns what it yields."""


def encode(
    declaration: Op[..., Any], operands: Sequence[SSAValue | None], attributes: Mapping[str, Any]
) -> tuple[Values, dict[str, Attribute], int]:
    """Return an op's operands, properties and number of results. Attributes at their defaults are dropped."""
    properties: dict[str, Attribute] = {}
    given = {}
    for name, value in attributes.items():
        given[name] = value = freeze(value)
        if (parameter := declaration.attributes.get(name)) is None or parameter.default != value:
            properties[name] = Literal(value)
    present: Any = operands
    if not all(operands):
        present = [operand for operand in operands if operand is not None]
        last = max((position for position, operand in enumerate(operands) if operand is not None), default=0)
        if skipped := tuple(position for position in range(last) if operands[position] is None):
            properties[SKIPPED] = Literal(skipped)
    count = declaration.results
    return present, properties, count if isinstance(count, int) else declaration.result_count(len(present), given)


class Builder:
    """Appends ops to one function, and to the regions in it."""

    def __init__(self) -> None:
        self.block = self._entry = Block()
        self.location: Place = NOWHERE
        """That of the ops that are added next."""
        self._depth = self._ops = 0

    def stand_for(self, origin: str) -> None:
        """Say which node of the source the ops that are added next stand for."""
        self.location = origin, ()

    def input(self, name: str, input_type: Type) -> SSAValue:
        argument = self._entry.insert_arg(input_type, len(self._entry.args))
        set_name(argument, name)
        return argument

    def add(self, declaration: Op[..., Any] | str, /, *operands: SSAValue | None, **attributes: Any) -> Values:
        """Append an op, and return its results. None stands for an optional operand that is left out."""
        if isinstance(declaration, str):
            declaration = op_named(declaration, BUILT_IN)
        return self.build(declaration, operands, attributes)

    def build(self, declaration: Op[..., Any], operands: Sequence[Any], attributes: Mapping[str, Any]) -> Values:
        """Like `add`, for a caller that has the operands and the attributes at hand as a whole."""
        present, properties, count = encode(declaration, operands, attributes)
        return [*self.append(declaration.op_class, present, properties, count).results]

    def one(self, declaration: Op[..., Any] | str, /, *operands: SSAValue | None, **attributes: Any) -> SSAValue:
        """Append an op, and return its first result."""
        return self.add(declaration, *operands, **attributes)[0]

    def constant(self, value: Payload | ArrayLike, dtype: str | None = None) -> SSAValue:
        return self.one("constant", value=value if isinstance(value, Payload) else Payload.of(value, dtype))

    def assume(self, condition: Dim, reason: str | None = None) -> None:
        op = self.append(AssumeOp, (), {"that": Literal(condition)}, 0)
        if reason not in (None, "user"):
            op.attributes["reason"] = StringAttr(str(reason))

    def branch(self, condition: SSAValue, then: Body, otherwise: Body) -> Values:
        then_region, count = self._region(then, 0)
        otherwise_region, _ = self._region(otherwise, 0)
        return self._append_with_regions(IfOp, [condition], count, then_region, otherwise_region)

    def loop(self, limit: SSAValue, condition: SSAValue, carried: Values, body: Body) -> Values:
        """Append a LoopOp. `body(index, *carried)` returns the next condition and values, then those to stack."""
        region, count = self._region(body, 1 + len(carried))
        return self._append_with_regions(LoopOp, [limit, condition, *carried], max(count - 1, 0), region)

    def finish(
        self,
        outputs: Values,
        *,
        renamed: Mapping[str, str] | None = None,
        unnamed: Iterable[str] = (),
        defaults: Iterable[Payload] = (),
    ) -> ModuleOp:
        """Return the program. See FuncOp for the keywords."""
        append_op(self._entry, ReturnOp, outputs, 0, UNKNOWN, {}).keep_names()
        notes = {"renamed": tuple((renamed or {}).items()), "unnamed": tuple(unnamed), "defaults": tuple(defaults)}
        properties = {"sym_name": StringAttr(ENTRY)} | {name: Literal(note) for name, note in notes.items() if note}
        function = FuncOp.create(properties=properties, regions=[Region(self._entry)])
        return ModuleOp.create(regions=[Region(Block([function]))])

    def append(
        self, op_class: type[Operation], operands: Values, properties: dict[str, Attribute], results: int
    ) -> Operation:
        """Append an op whose parts are encoded already."""
        self._ops += 1
        if self._ops > MAX_OPS or results > MAX_OPS:
            raise LimitError(f"a program may have {MAX_OPS:,} ops, and an op as many results, at most")
        return append_op(self.block, op_class, operands, results, UNKNOWN, properties, self.location)

    def _region(self, body: Body, arguments: int) -> tuple[Region, int]:
        if self._depth == MAX_REGION_DEPTH:
            raise LimitError(f"regions may nest {MAX_REGION_DEPTH} deep at most")
        outer = self.block, self.location
        self.block = block = Block(arg_types=[UNKNOWN] * arguments)
        self._depth += 1
        try:
            values = body(*block.args)
        finally:
            self.block, self.location = outer
            self._depth -= 1
        append_op(block, YieldOp, values, 0, UNKNOWN, {})
        return Region(block), len(values)

    def _append_with_regions(self, op_class: type[Operation], operands: Values, count: int, *regions: Region) -> Values:
        op = self.append(op_class, operands, {}, count)
        for region in regions:
            op.add_region(region)
        return op.results
