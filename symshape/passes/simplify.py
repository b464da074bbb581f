"""`sym-simplify`: removes what shapes prove needless. It uses only what any user's pass may use.

An answer may rest on the demand of the very op that it is used to remove: `reshape(x[N], [M])` keeps the shape only
because it demands `N == M`. So each round ends by putting back the demands on the inputs that went missing. A demand
on a data symbol cannot be stated apart from its op, which is kept.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

import symshape
from symshape import Analysis, Demand, dims, ops
from symshape.passes.assuming import AssumingPass

_BRANCH = "sym.if"
_STRUCTURED = (_BRANCH, "sym.loop")


@dataclass(frozen=True)
class SimplifyPass(AssumingPass):
    """Fold shape arithmetic, and remove ops and branches that provably do nothing, or whose results nothing uses."""

    name = "sym-simplify"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        analysis = self.analyse(op)
        body = analysis.main.body
        for value, name in zip(_yielded(body), analysis.outputs, strict=True):
            ops.Value(value).named(name)  # one that was made up from the op's name would change with the op
        while True:
            rewrite = _Round(analysis)
            rewrite.simplify(body)
            _restore_demands(analysis)
            if not rewrite.took_branch:
                return
            analysis = symshape.infer(op)


class _Round:
    """The rewrites that one analysis justifies. The ops of a branch that is taken wait for the next.

    The analysis is not updated on the way, as it would forget the demands of ops that go. So it knows neither new ops
    nor new operands, and all that rests on those is asked first.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.output_names = set(analysis.outputs)
        self.took_branch = False
        every_op = list(analysis.main.body.walk())
        self.demands = {op: analysis.demands(op) for op in every_op}
        self.idle = {op for op in every_op if analysis.is_no_op(op)}
        self.tests = {op: self._known_integers(op.operands[0]) for op in every_op if _tests_a_value(op)}

    def simplify(self, block: Block) -> None:
        literals: dict[Hashable, SSAValue] = {}
        for op in list(block.ops):
            if op.name == _BRANCH and self._take_branch(op):
                self.took_branch = True
            elif op.name in _STRUCTURED:
                self._simplify_regions(op)
            elif self._is_removable(op):
                for result in op.results:
                    if not self._fold(op, result, literals) and op in self.idle:
                        _forward(op, result, op.operands[0])
        for op in reversed(list(block.ops)):
            if all(result.first_use is None for result in op.results) and self._is_removable(op):
                Rewriter.erase_op(op)

    def _simplify_regions(self, op: Operation) -> None:
        """What a region demands holds only when it runs, so it could not be put back.

        The op's own demand may be that a side which always fails is never taken.
        """
        if not any(map(self.demands.get, op.walk())):
            for region in op.regions:
                self.simplify(region.block)

    def _is_removable(self, op: Operation) -> bool:
        """Whether the op matters only through its results, and through demands that can be put back."""
        if op.name in _STRUCTURED:
            inner_ops = [inner for region in op.regions for inner in region.block.ops if inner.next_op is not None]
            is_pure = all(self._is_removable(inner) and not self.demands.get(inner) for inner in inner_ops)
        elif op in self.tests:
            is_pure = self.tests[op] is not None
        else:  # a random op also moves the generator that later ones draw from
            call = ops.read(op)
            is_pure = call is not None and bool(op.results) and not (call.traits.random or call.traits.opaque)
        return is_pure and all(demand.on_inputs or demand.kind == "bound" for demand in self.demands.get(op, ()))

    def _take_branch(self, op: Operation) -> bool:
        (test,) = self.tests[op] or [None]
        if not isinstance(test, int):
            return False
        block = op.regions[0 if test else 1].block
        results = _yielded(block)
        Rewriter.erase_op(block.ops.last or op)
        for value in (ops.Value(result) for inner in block.ops for result in inner.results):
            if value.name in self.output_names:
                value.named(f"{value.name}_inner")
        Rewriter.inline_block(block, InsertPoint.before(op))
        for result, source in zip(op.results, results, strict=True):
            _forward(op, result, source)
        Rewriter.erase_op(op)
        return True

    def _known_integers(self, value: SSAValue) -> tuple[Any, ...] | None:
        """Return the elements of an integer tensor, if the inputs' sizes decide all of them."""
        contents = self.analysis.contents(value)
        if contents is None or not (self.analysis.dtype(value) or "").startswith(("int", "uint", "bool")):
            return None
        if any(element is None for element in contents) or self.analysis.depends_on_data(value):
            return None
        return tuple(map(dims.as_dim, contents))

    def _fold(self, op: Operation, value: SSAValue, literals: dict[Hashable, SSAValue]) -> bool:
        """Replace a value with one op that states its elements, and which equal values in the block share."""
        if value.first_use is None or (elements := self._known_integers(value)) is None:
            return False
        dtype = self.analysis.dtype(value)
        shape = tuple(map(int, self.analysis.shape(value) or ()))
        key = dtype, shape, elements, _foreign_type(value)
        is_fixed = all(isinstance(element, int) for element in elements)
        if key in literals and not _is_output(value):
            value.replace_all_uses_with(literals[key])
        elif (call := ops.read(op)) and call.traits.literal:
            literals[key] = value
        elif is_fixed or len(shape) <= 1:
            with ops.building(InsertPoint.before(op), standing_for=op) as edit:
                if is_fixed:
                    literal = ops.built_in.constant(value=np.array(elements, dtype).reshape(shape))
                else:
                    literal = ops.built_in.sizes(value=elements if shape else elements[0], dtype=dtype)
                edit.replace(value, literal)
            literals[key] = literal.ssa
        else:
            return False
        return True


def _forward(op: Operation, value: SSAValue, source: SSAValue) -> None:
    """Use `source` for `value`. An output keeps an op of its own, to bear its name."""
    if not _is_output(value) and _foreign_type(value) == _foreign_type(source):
        value.replace_all_uses_with(source)
    elif not _is_call_of(op, ops.built_in.identity):
        with ops.building(InsertPoint.before(op), standing_for=op) as edit:
            edit.replace(value, ops.built_in.identity(source))


def _tests_a_value(op: Operation) -> bool:
    return op.name == _BRANCH or _is_call_of(op, ops.built_in.demand)


def _is_call_of(op: Operation, function: Any) -> bool:
    call = ops.read(op)
    return call is not None and call.function is function


def _yielded(block: Block) -> list[SSAValue]:
    return list(block.last_op.operands) if block.last_op else []


def _is_output(value: SSAValue) -> bool:
    return any(use.operation.name in ("sym.return", "func.return") for use in value.uses)


def _foreign_type(value: SSAValue) -> Attribute | None:
    """Other dialects' ops may need exactly the builtin type that they are given."""
    return None if value.type.name.startswith("sym.") else value.type


def _on_inputs(analysis: Analysis) -> list[Demand]:
    return [demand for demand in analysis.demands() if demand.on_inputs and demand.kind != "bound"]


def _restore_demands(before: Analysis) -> None:
    """State, at the program's start, each demand on the inputs that the ops that are left no longer make."""
    if not (wanted := _on_inputs(before)):
        return
    after = symshape.infer(before.program)
    left = _on_inputs(after)
    # An op may have relied on a demand that now comes only after it. Then all of them go first.
    lost_ground = len(after.warnings) > len(before.warnings) or not all(before.prove(new.condition) for new in left)
    certain = [new.condition for new in left if new.kind == "required" or new.reason == "user"]
    same = {(new.condition, new.kind) for new in left}

    def is_implied(demand: Demand) -> bool | None:
        if (demand.condition, demand.kind) in same:
            return True
        return symshape.prove(demand.condition, certain) if demand.kind == "required" else after.prove(demand.condition)

    for demand in reversed([demand for demand in wanted if lost_ground or not is_implied(demand)]):
        # Explanations go on naming the op that the demand came from.
        with ops.building(InsertPoint.at_start(after.main.body), standing_for=demand.source):
            if demand.kind == "assumed":
                ops.assume(demand.condition, reason=demand.reason)
            else:
                ops.built_in.demand(ops.built_in.sizes(value=dims.as_dim(demand.condition), dtype="bool"))
