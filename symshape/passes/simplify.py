"""`sym-simplify`: removes what shapes prove needless. It asks an Analysis only what any user's pass may ask.

An answer may rest on the demand of the very op that it is used to remove: `reshape(x[N], [M])` keeps the shape only
because it demands `N == M`. So each round ends by putting back the demands on the inputs that went missing. A demand
on a data symbol cannot be stated apart from its op, which is kept.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from symshape.constraints.claims import prove, read_claim, read_claims
from symshape.dims import as_dim, as_expr, symbols_of
from symshape.inference import Analysis, Demand
from symshape.ir import BUILT_IN, Payload, SymOp, Type
from symshape.ir.builder import encode
from symshape.ir.dtypes import BOOL, INTEGERS
from symshape.ir.provenance import location_with, name_of, origin_of, set_name, set_origin
from symshape.ir.structure import IfOp, LoopOp, ReturnOp, yielded
from symshape.ir.types import UNKNOWN
from symshape.passes.assuming import AssumingPass, assumption, body_of, infer, put_first
from symshape.rules.constants import demand as demand_op
from symshape.rules.constants import identity


@dataclass(frozen=True)
class SimplifyPass(AssumingPass):
    """Fold shape arithmetic, and remove ops and branches that provably do nothing, or whose results nothing uses."""

    name = "sym-simplify"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        analysis, body = self.analyse(op), body_of(op)
        for value, name in zip(yielded(body), analysis.outputs, strict=True):
            set_name(value, name)  # one that was made up from the op's name would change with the op
        while True:
            rewrite = _Round(analysis, body)
            rewrite.simplify(body)
            _restore_demands(op, analysis)
            if not rewrite.took_branch:
                return
            analysis = infer(op)


class _Round:
    """The rewrites that one analysis justifies. The ops of a branch that is taken wait for the next."""

    def __init__(self, analysis: Analysis, body: Block) -> None:
        self.analysis, self.output_names, self.took_branch = analysis, set(analysis.outputs), False
        # Rewrites give ops new operands, which the analysis does not know. So all that rests on operands comes first.
        self.idle = {op for op in body.walk() if isinstance(op, SymOp) and _does_nothing(analysis, op)}
        self.tests = {op: self._known_integers(op.operands[0]) for op in body.walk() if _tests_a_value(op)}

    def simplify(self, block: Block) -> None:
        literals: dict[Hashable, SSAValue] = {}
        for op in list(block.ops):
            if isinstance(op, IfOp) and self._take_branch(op):
                self.took_branch = True
            elif isinstance(op, IfOp | LoopOp):
                self._simplify_regions(op)
            elif isinstance(op, SymOp) and self._is_removable(op):
                for result in op.results:
                    if not self._fold(op, result, literals) and op in self.idle:
                        self._forward(op, result, op.operands[0])
        for op in reversed(list(block.ops)):
            if all(result.first_use is None for result in op.results) and self._is_removable(op):
                Rewriter.erase_op(op)

    def _simplify_regions(self, op: Operation) -> None:
        """What a region demands holds only when it runs, so it could not be put back.

        The op's own demand may be that a side which always fails is never taken.
        """
        if not (self.analysis.demands(op) or self._inner_demands(op)):
            for region in op.regions:
                self.simplify(region.block)

    def _inner_demands(self, op: Operation) -> bool:
        return any(self.analysis.demands(inner) for inner in op.walk() if inner is not op)

    def _is_removable(self, op: Operation) -> bool:
        """Whether the op matters only through its results, and through demands that can be put back."""
        if isinstance(op, IfOp | LoopOp):
            inner = (inner for region in op.regions for inner in region.block.ops if inner.next_op is not None)
            is_pure = not self._inner_demands(op) and all(map(self._is_removable, inner))
        elif op in self.tests:
            is_pure = self.tests[op] is not None
        else:  # a random op also moves the generator that later ones draw from
            is_pure = isinstance(op, SymOp) and bool(op.results) and not _has_effects(op)
        if not is_pure:
            return False
        return all(demand.on_inputs or demand.kind == "bound" for demand in self.analysis.demands(op))

    def _take_branch(self, op: IfOp) -> bool:
        (test,) = self.tests[op] or [None]
        if not isinstance(test, int):
            return False
        block = op.regions[0 if test else 1].block
        results = yielded(block)
        Rewriter.erase_op(block.ops.last or op)
        for value in (result for inner in block.ops for result in inner.results):
            if name_of(value) in self.output_names:
                set_name(value, f"{name_of(value)}_inner")
        Rewriter.inline_block(block, InsertPoint.before(op))
        for result, source in zip(op.results, results, strict=True):
            self._forward(op, result, source)
        Rewriter.erase_op(op)
        return True

    def _known_integers(self, value: SSAValue) -> tuple[Any, ...] | None:
        """Return the elements of an integer tensor, if the inputs' sizes decide all of them."""
        contents = self.analysis.contents(value)
        if contents is None or self.analysis.dtype(value) not in INTEGERS | BOOL:
            return None
        if any(element is None for element in contents) or self.analysis.depends_on_data(value):
            return None
        return tuple(map(as_dim, contents))

    def _fold(self, op: SymOp, value: SSAValue, literals: dict[Hashable, SSAValue]) -> bool:
        """Replace a value with one op that states its elements, and which equal values in the block share."""
        if value.first_use is None or (elements := self._known_integers(value)) is None:
            return False
        dtype, shape = self.analysis.dtype(value), tuple(map(int, self.analysis.shape(value) or ()))
        is_fixed = all(isinstance(element, int) for element in elements)
        if (key := (dtype, shape, elements, _foreign_type(value))) in literals and not _is_output(value):
            value.replace_all_uses_with(literals[key])
        elif op.declaration.traits.literal:
            literals[key] = value
        elif is_fixed:
            array = np.array(elements, object).reshape(shape)
            literals[key] = _replace(op, value, _create("constant", value=Payload.of(array, dtype)))
        elif len(shape) <= 1:
            literals[key] = _replace(op, value, _create("sizes", value=elements if shape else elements[0], dtype=dtype))
        else:
            return False
        return True

    def _forward(self, op: Operation, value: SSAValue, source: SSAValue) -> None:
        """Use `source` for `value`. An output keeps an op of its own, to bear its name."""
        if not _is_output(value) and _foreign_type(value) == _foreign_type(source):
            value.replace_all_uses_with(source)
        elif not isinstance(op, identity.op_class):
            _replace(op, value, _create("identity", source))


def _does_nothing(analysis: Analysis, op: SymOp) -> bool:
    """Sizes that depend on data may be equal only because a later op demands it, which it would then cease to do."""
    no_op_if = op.declaration.traits.no_op_if
    if no_op_if is None or len(op.results) != 1 or analysis.main.step(op) is None:
        return False
    types = [value and analysis.main.given_type(value) for value in (*op.results, *op.arguments)]
    condition = no_op_if(*types, **op.declaration.with_defaults(op.given_attributes))
    on_inputs = all(analysis.symbols[symbol].kind == "input" for symbol in symbols_of([condition]))
    return on_inputs and bool(analysis.prove(as_expr(condition)))


def _tests_a_value(op: Operation) -> bool:
    return isinstance(op, IfOp | demand_op.op_class)


def _has_effects(op: SymOp) -> bool:
    return op.declaration.traits.random or op.declaration.traits.opaque


def _is_output(value: SSAValue) -> bool:
    return any(isinstance(use.operation, ReturnOp | func.ReturnOp) for use in value.uses)


def _foreign_type(value: SSAValue) -> Attribute | None:
    """Other dialects' ops may need exactly the builtin type that they are given."""
    return None if isinstance(value.type, Type) else value.type


def _create(name: str, *operands: SSAValue, **attributes: Any) -> Operation:
    declaration = BUILT_IN[name]
    values, properties, count = encode(declaration, operands, attributes)
    return declaration.op_class.create(operands=values, properties=properties, result_types=[UNKNOWN] * count)


def _replace(op: Operation, value: SSAValue, new_op: Operation) -> SSAValue:
    """Let a new op, just before `op`, define the value, under the same name and written type."""
    Rewriter.insert_op(new_op, InsertPoint.before(op))
    result = Rewriter.replace_value_with_new_type(new_op.results[0], value.type)
    result.name_hint = value.name_hint
    new_op.location = location_with(origin_of(op), (name_of(value),), op.location)
    value.replace_all_uses_with(result)
    return result


def _on_inputs(analysis: Analysis) -> list[Demand]:
    return [demand for demand in analysis.demands() if demand.on_inputs and demand.kind != "bound"]


def _restore_demands(module: ModuleOp, before: Analysis) -> None:
    """State, at the program's start, each demand on the inputs that the ops that are left no longer make."""
    if not (wanted := _on_inputs(before)):
        return
    after = infer(module)
    left = _on_inputs(after)
    # An op may have relied on a demand that now comes only after it. Then all of them go first.
    lost_ground = len(after.warnings) > len(before.warnings) or not all(before.prove(new.condition) for new in left)
    certain = read_claims(new.condition for new in left if new.kind == "required" or new.reason == "user")
    same = {(new.condition, new.kind) for new in left}

    def is_implied(demand: Demand) -> bool | None:
        if (demand.condition, demand.kind) in same:
            return True
        claim = demand.condition
        return prove(read_claim(claim), certain) if demand.kind == "required" else after.prove(claim)

    put_first(module, (op for demand in wanted if lost_ground or not is_implied(demand) for op in _stating(demand)))


def _stating(demand: Demand) -> Iterator[Operation]:
    condition = as_dim(demand.condition)
    if demand.kind == "assumed":
        ops = [assumption(condition, demand.reason)]
    else:
        test = _create("sizes", value=condition, dtype="bool")
        ops = [test, _create("demand", test.results[0])]
    for op in ops:
        set_origin(op, demand.source)  # explanations go on naming the op that the demand came from
        yield op
