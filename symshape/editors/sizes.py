"""Writing anew each size that a model's nodes need, in place of the arithmetic that the exporter left."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress

import numpy as np
from onnx import NodeProto

from symshape.dims import MAX_SIZE, Dim, Expr, ge
from symshape.editors.draft import Draft, set_attribute
from symshape.editors.formulas import SizeWriter, UnwritableError, constant_target
from symshape.inference import Analysis
from symshape.ir import Shape, Tensor
from symshape.ir.dtypes import BOOL, INTEGERS, numpy_dtype

_MAX_NEW_NODES = 6
"""For one size. A longer formula is left as the model computes it."""


def rewrite_sizes(draft: Draft, analysis: Analysis, plain: Container[str]) -> None:
    """`plain` has the outputs of known ops. Those that this leaves unread are for `tidy` to remove."""
    _Rewriter(draft, analysis, plain).run()


class _Rewriter:
    def __init__(self, draft: Draft, analysis: Analysis, plain: Container[str]) -> None:
        self._draft = draft
        self._analysis = analysis
        self._plain = plain
        self._types = {name: found for name, found in analysis.types().items() if isinstance(found, Tensor)}
        self._writer = SizeWriter(draft)
        self._fixed = {"", *(tensor.name for tensor in draft.graph.initializer)} - set(analysis.inputs)
        """The values that are computed from constants and shapes alone."""
        self._literals = set(self._fixed)
        self._written: dict[str, str] = {}

    def run(self) -> None:
        for name in self._analysis.inputs:
            self._offer(name)
        for node in self._draft.graph.node[:]:
            if node.op_type == "Constant":
                self._literals.update(node.output)
            if not all(self._elements(name) is not None for name in node.output):
                self._rewrite_inputs(node)
            if node.op_type in ("Shape", "Size") or self._fixed.issuperset(node.input):
                self._fixed.update(node.output)
            else:
                for name in node.output:
                    self._offer(name)

    def _offer(self, name: str) -> None:
        if (shape := self._shape(name)) is not None:
            self._writer.offer(name, shape)

    def _shape(self, name: str) -> Shape | None:
        return self._types[name].dims if name in self._types else None

    def _elements(self, name: str) -> Sequence[Dim] | None:
        """Return the elements of a value that could be written anew."""
        found = self._types.get(name)
        if found is None or found.contents is None or found.dtype not in INTEGERS | BOOL:
            return None
        elements = [element for element in found.contents if isinstance(element, int | Expr)]
        if len(elements) < len(found.contents) or name not in self._plain:
            return None
        is_fixed = not any(isinstance(element, Expr) for element in elements)
        return elements if is_fixed or (found.dtype == "int64" and found.rank <= 1) else None

    def _rewrite_inputs(self, node: NodeProto) -> None:
        for position, name in enumerate(node.input[:]):
            if name not in self._literals:
                node.input[position] = self._as_constant(node, position) or self._rewritten(name)

    def _as_constant(self, node: NodeProto, position: int) -> str | None:
        """Some ops have a constant for "as the operand has it"."""
        old = self._shape(node.input[0])
        new = self._shape(node.output[0])
        if node.domain or old is None or new is None:
            return None
        constants: Sequence[Dim] | None = None
        if (node.op_type, position) == ("Reshape", 1):
            constants = constant_target(old, new, lambda size: bool(self._analysis.prove(ge(size, 1))))
            if constants is not None:
                set_attribute(node, "allowzero", None)
        elif (node.op_type, position) == ("Expand", 1):
            padded = (1,) * (len(new) - len(old)) + old
            constants = [1 if size == own else size for size, own in zip(new, padded, strict=True)]
        elif (node.op_type, position) == ("Slice", 2):
            constants = self._open_ends(node, old)
        if constants is None or any(isinstance(size, Expr) for size in constants):
            return None
        return self._writer.vector(constants)

    def _open_ends(self, node: NodeProto, shape: Shape) -> list[Dim] | None:
        names = [*node.input[2:], "", ""]
        ends, axes, steps = (self._types[name].contents if name in self._types else None for name in names[:3])
        if ends is None or self._types[names[0]].dtype != "int64" or (names[1] and axes is None):
            return None
        if names[2] and not (steps and all(isinstance(step, int) and step > 0 for step in steps)):
            return None
        opened = []
        for end, axis in zip(ends, axes or range(len(ends)), strict=True):
            if not isinstance(end, int | Expr) or not isinstance(axis, int):
                return None
            opened.append(MAX_SIZE if end == shape[axis] else end)
        return opened

    def _rewritten(self, name: str) -> str:
        if name not in self._written:
            self._written[name] = name
            with suppress(UnwritableError):
                self._written[name] = self._write(name)
        return self._written[name]

    def _write(self, name: str) -> str:
        elements = self._elements(name)
        if elements is None or any(self._writer.cost(element) > _MAX_NEW_NODES for element in elements):
            raise UnwritableError(name)
        found = self._types[name]
        if not any(isinstance(element, Expr) for element in elements):
            dtype = numpy_dtype(found.dtype or "")
            return self._draft.constant(np.array(elements, dtype).reshape([*map(int, found.shape)]), dtype)
        return self._writer.vector(elements) if found.rank else self._writer.scalar(elements[0])
