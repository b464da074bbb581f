"""What a loop nest leaves in each output: its body's value, or a reduction that is recognised in the body."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import TRANSLATORS, shape_rule
from symshape.importers.mlir.ops.upstream import contractions
from symshape.importers.mlir.ops.upstream.elementwise import POINTWISE, unsigned
from symshape.importers.mlir.ops.upstream.indices import is_pointwise
from symshape.importers.mlir.ops.upstream.nests import Nest
from symshape.importers.mlir.records import Operation, Value
from symshape.importers.mlir.syntax.upstream.arith import PREDICATES
from symshape.ir import Context, Tensor
from symshape.ir.dtypes import FLOATS

_REDUCTIONS = {
    "arith.addf": "sum", "arith.addi": "sum", "complex.add": "sum", "arith.mulf": "prod", "arith.muli": "prod",
    "complex.mul": "prod", "arith.maximumf": "max", "arith.maxnumf": "max", "arith.maxsi": "max", "arith.maxui": "max",
    "arith.minimumf": "min", "arith.minnumf": "min", "arith.minsi": "min", "arith.minui": "min",
}  # fmt: skip
_BOOL_REDUCTIONS = {"arith.andi": "all", "arith.ori": "any"}
_SEEKS = {"ogt": ("max", "min"), "sgt": ("max", "min"), "olt": ("min", "max"), "slt": ("min", "max")}
"""What a comparison looks for, if the best so far is its second operand, and if it is its first."""
_WORST = {"max": -math.inf, "min": math.inf}
_MAY_FAIL = ("assert", "extract", "divsi", "divui", "remsi", "remui")

POINTWISE.add("linalg.index")


@shape_rule("linalg.generic", translated=False)
def _uncomputed(cx: Context, *operands: Tensor, outputs: int, may_fail: bool) -> list[Tensor]:
    """The outputs come first, and then all else that the body reads."""
    if may_fail:
        cx.unchecked("what its body demands is not followed")
    return [output.like() for output in operands[:outputs]]


def results_of(nest: Nest, outputs: int) -> Sequence[SSAValue]:
    node = nest.node
    first = len(node.inputs) - outputs
    if len(nest.body.yielded) == len(node.outputs) == outputs and is_pointwise(nest.body):
        found = _Outputs(nest, first).all()
        if found is not None:
            return found
    may_fail = any(op.name not in POINTWISE or op.name.endswith(_MAY_FAIL) for op in nest.body.ops[:-1])
    read = [*node.inputs[first:], *node.inputs[:first], *(node.translation.values[at] for at in nest.body.captured())]
    count = len(node.outputs)  # an op on buffers has none
    return TRANSLATORS.by_shape_rule(node, "linalg.generic", *read, results=count, outputs=count, may_fail=may_fail)


class _Outputs:
    def __init__(self, nest: Nest, first: int) -> None:
        self.nest = nest
        self.node = nest.node
        self.yielded = dict(enumerate(nest.body.yielded, first))
        self.accumulators = {at for at in self.yielded if len(nest.maps[at].used_dims()) < len(nest.loops)}
        """The outputs of which an element is written more than once."""

    def all(self) -> list[SSAValue] | None:
        nest = self.nest
        results = []
        for operand in self.yielded:
            if (kept := nest.plain_loops(operand)) is None or (result := self._one(operand, kept)) is None:
                return None
            results.append(nest.with_unit_axes(operand, result))
        for op in nest.body.ops[:-1]:
            if not op.results:
                if not self._is_free(*op.operands):
                    return None
                nest.run([op], {value: nest.compute(value) for value in op.operands})
        return results

    def _is_free(self, *values: Value) -> bool:
        """Whether they do not hang on earlier iterations."""
        return self.accumulators.isdisjoint(self.nest.operands_behind(*values))

    def _one(self, operand: int, kept: list[int]) -> SSAValue | None:
        value = self.yielded[operand]
        if operand not in self.accumulators:
            return self.nest.along(value, kept) if self._is_free(value) else None
        if value.maker is None or value.maker not in self.nest.body.ops:
            return None
        if value.maker.name == "arith.select":
            return self._chosen(operand, value.maker, kept)
        return self._reduced(operand, value.maker, kept)

    def _term(self, op: Operation, operand: int) -> Value | None:
        """Return what an op combines an accumulator with."""
        accumulator = self.nest.body.arguments[operand]
        others = [value for value in op.operands if value is not accumulator]
        return others[0] if len(op.operands) == 2 and len(others) == 1 and self._is_free(*others) else None

    def _reduced(self, operand: int, op: Operation, kept: list[int]) -> SSAValue | None:
        """The terms are reduced among themselves, and the op then combines that with the output's start."""
        nest = self.nest
        reduction = (_BOOL_REDUCTIONS if op.results[0].type.dtype == "bool" else _REDUCTIONS).get(op.name)
        if reduction is None or (term := self._term(op, operand)) is None or term.type.dtype is None:
            return None
        total = self._by_tuned_kernel(op, reduction, term, kept) or self._by_axes(op, reduction, term, kept)
        given = {Value("", term.type): x for x in (nest.without_unit_axes(operand), total)}
        combine = Operation(op.name, list(given))
        combine.gives(term.type)
        return nest.run([combine], given, *combine.results)[0]

    def _by_tuned_kernel(self, op: Operation, reduction: str, term: Value, kept: list[int]) -> SSAValue | None:
        nest = self.nest
        if not all(inner.results for inner in nest.body.ops[:-1]) or op.name.endswith("numf"):
            return None
        if reduction == "sum" and term.maker in nest.body.ops and _REDUCTIONS.get(term.maker.name) == "prod":
            a, b = term.maker.operands
            convolved = contractions.convolution(nest, a, b, kept) or contractions.convolution(nest, b, a, kept)
            return convolved or contractions.product(nest, a, b, kept)
        return contractions.pooling(nest, reduction, term, kept)

    def _by_axes(self, op: Operation, reduction: str, term: Value, kept: list[int]) -> SSAValue:
        node = self.node
        axes = [loop for loop in self.nest.loops if loop not in kept]
        terms = self.nest.along(term, self.nest.loops)
        if op.name.endswith("numf"):
            is_nan = node.one("isnan", terms)
            best = node.one(
                f"reduce_{reduction}", node.one("where", is_nan, _WORST[reduction], terms), axes, keepdims=False
            )
            total = node.one("where", node.one("reduce_all", is_nan, axes, keepdims=False), math.nan, best)
        elif op.name.endswith("ui"):
            magnitudes = node.one("cast", terms, to=unsigned(str(term.type.dtype)))
            total = node.one("cast_like", node.one(f"reduce_{reduction}", magnitudes, axes, keepdims=False), terms)
        else:
            total = node.one(f"reduce_{reduction}", terms, axes, keepdims=False)
        return self.nest.reordered(total, sorted(kept), kept)

    def _chosen(self, operand: int, select: Operation, kept: list[int]) -> SSAValue | None:
        """Recognise `select(key > best, item, chosen)`, where an output keeps the best key. An argmax is one."""
        nest = self.nest
        condition, item, otherwise = select.operands
        test = condition.maker
        reduced = [loop for loop in nest.loops if loop not in kept]
        if test is None or test.name not in PREDICATES or len(reduced) != 1:
            return None
        seeks = _SEEKS.get(PREDICATES[test.name][test.attributes["predicate"]])
        if seeks is None or otherwise is not nest.body.arguments[operand] or not self._is_free(item):
            return None
        for best in self.accumulators:
            key = self._term(test, best)
            update = self.yielded[best].maker
            if key is None or update is None or nest.plain_loops(best) != kept or key.type.dtype in ("bool", None):
                continue
            extreme = seeks[test.operands.index(key)]
            is_extreme = _REDUCTIONS.get(update.name) == extreme and self._term(update, best) is key
            is_choice = update.name == select.name and update.operands == [condition, key, nest.body.arguments[best]]
            if is_choice or (is_extreme and not update.name.endswith("ui")):
                keys = nest.along(key, kept + reduced)
                if key.type.dtype in FLOATS:
                    keys = self._without_nans(keys, extreme, sticks=update.name.endswith("imumf"))
                place = self.node.one(f"arg{extreme}", self._after_start(best, keys), axis=-1, keepdims=True)
                items = self._after_start(operand, nest.along(item, kept + reduced))
                return self.node.one("squeeze", self.node.one("gather_elements", items, place, axis=-1), [-1])
        return None

    def _without_nans(self, keys: SSAValue, extreme: str, *, sticks: bool) -> SSAValue:
        """A NaN beats nothing. Where it `sticks` as the best, nothing after it wins either."""
        node = self.node
        is_out = node.one("isnan", keys)
        if sticks:
            is_out = node.one("greater", node.one("cumsum", node.one("cast", is_out, to="int32"), -1), 0)
        return node.one("where", is_out, _WORST[extreme], keys)

    def _after_start(self, operand: int, candidates: SSAValue) -> SSAValue:
        """An output's start is the first candidate, and so wins a tie and an empty loop."""
        start = self.node.one("unsqueeze", self.nest.without_unit_axes(operand), [-1])
        return self.node.one("concat", start, candidates, axis=-1)
