"""Making a plan's changes in a model."""

from __future__ import annotations

from onnx import NodeProto, defs

from symshape.analyses.baked.planning import Plan, Use
from symshape.analyses.baked.readings import PerSample, Reading, Repeated, Sizes
from symshape.dims import Dim
from symshape.editors.draft import Draft, set_attribute
from symshape.editors.formulas import SizeWriter, UnwritableError, constant_target
from symshape.importers.onnx.element_types import CODES
from symshape.importers.onnx.graphs import origin
from symshape.inference import Analysis
from symshape.ir import Tensor
from symshape.ir.provenance import describe, name_of, origin_of


def apply_plan(draft: Draft, analysis: Analysis, plan: Plan) -> None:
    types = {name_of(value): found for value, found in plan.types.items() if isinstance(found, Tensor)}
    waiting: dict[tuple[str | None, str | None], list[Use]] = {}
    for use in plan.changes:
        waiting.setdefault((origin_of(use.op), name_of(use.value)), []).append(use)
    editor = _Editor(draft, types)
    for name in analysis.inputs:
        editor.offer(name)
    own_nodes = draft.graph.node[:]
    for node in own_nodes:
        for position, name in enumerate(node.input[:]):
            if uses := waiting.get((origin(node), name)):
                use = uses[0]
                is_meant = len(use.op.operands) != len(node.input) or use.position == position
                if is_meant:
                    node.input[position] = editor.changed(node, name, plan.changes[uses.pop(0)])
        for name in node.output:
            editor.offer(name)
    for use in (use for uses in waiting.values() for use in uses):
        raise UnwritableError(f"'{name_of(use.value)}' of {describe(use.op)} is no input of a node of the main graph")
    for node in draft.graph.node[len(own_nodes) :]:
        if not defs.has(node.op_type, draft.opset):
            raise UnwritableError(f"opset {draft.opset} has no {node.op_type}: convert the model to a later one")


class _Editor:
    def __init__(self, draft: Draft, types: dict[str | None, Tensor]) -> None:
        self._draft = draft
        self._types = types
        self._writer = SizeWriter(draft)

    def offer(self, name: str) -> None:
        if name in self._types:
            self._writer.offer(name, self._types[name].dims or ())

    def changed(self, node: NodeProto, name: str, reading: Reading) -> str:
        match reading:
            case Sizes(sizes, order):
                if order is not None:
                    node.input[0] = self._transposed(node.input[0], order)
                return self._in_dtype_of(name, self._sizes(node, name, sizes))
            case Repeated():
                return self._repeated(name, reading)
            case PerSample():
                return self._draft.add("Add", name, self._in_dtype_of(name, self._offsets(name, reading)))

    def _transposed(self, name: str, order: tuple[int, ...]) -> str:
        given = self._types[name]
        transposed = self._draft.add("Transpose", name, perm=order)
        self._types[transposed] = Tensor(given.dtype, tuple(given.shape[axis] for axis in order))
        return transposed

    def _sizes(self, node: NodeProto, name: str, sizes: tuple[Dim, ...]) -> str:
        if node.op_type == "Reshape":
            target = constant_target(self._types[node.input[0]].shape, sizes, lambda _size: True)
            if target is not None:
                set_attribute(node, "allowzero", None)
                return self._writer.vector(target)
        return self._writer.vector(sizes) if self._types[name].rank else self._writer.scalar(sizes[0])

    def _repeated(self, name: str, reading: Repeated) -> str:
        shape = self._types[name].shape
        factors: list[Dim] = [1] * len(shape)
        factors[reading.axis] = reading.size if reading.times is None else reading.times
        if reading.times is None and shape[reading.axis] != 1:
            name = self._draft.add("Gather", name, self._draft.constant([0]), axis=reading.axis)
        return self._draft.add("Expand" if reading.times is None else "Tile", name, self._writer.vector(factors))

    def _offsets(self, name: str, reading: PerSample) -> str:
        draft = self._draft
        numbers = draft.add("Range", draft.constant(0), self._writer.scalar(reading.samples), draft.constant(1))
        column = draft.add("Reshape", numbers, draft.constant([-1] + [1] * (self._types[name].rank - 1)))
        return draft.add("Mul", column, self._writer.vector(reading.stride))

    def _in_dtype_of(self, name: str, sizes: str) -> str:
        dtype = self._types[name].dtype or "int64"
        return sizes if dtype == "int64" else self._draft.add("Cast", sizes, to=CODES[dtype])
