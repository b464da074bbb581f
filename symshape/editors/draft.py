"""A copy of an ONNX model that is being edited. All that is not edited stays as the user had it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

from symshape import files
from symshape.constraints.claims import Claim
from symshape.dims import Dim, Expr, Symbol, show
from symshape.errors import InputError
from symshape.importers.onnx import import_model
from symshape.importers.onnx.export import forget_sizes, sort_nodes
from symshape.importers.onnx.external import copy_weights
from symshape.importers.onnx.functions import opset_versions
from symshape.importers.onnx.ordering import needed_names, subgraphs
from symshape.importers.sources import parse_file
from symshape.inference import Analysis, analyse
from symshape.inference.program import Request

_STEM = "symshape"


class Draft:
    def __init__(self, source: Any) -> None:
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        given = source if self.path is None else parse_file(self.path)
        if not isinstance(given, ModelProto):
            raise InputError("only an ONNX model can be edited as one")
        self.model = given
        if self.path is None:
            self.model = ModelProto()
            self.model.CopyFrom(given)
        self.graph = self.model.graph
        self.opset = opset_versions(self.model.opset_import).get("", 0)
        self._taken = {name for graph in graphs_in(self.graph) for name in names_in(graph)}
        self._numbers = count(1)
        self._constants: dict[tuple[str, tuple[int, ...], bytes], str] = {}
        self._formula_inputs: dict[str, Sequence[Dim]] = {}
        """The shapes that we declared with a formula, which an import would take for one more symbol."""

    def copy(self) -> Draft:
        other = Draft(self.model)
        other.path = self.path
        other._formula_inputs = dict(self._formula_inputs)
        return other

    def analyse(self, assumptions: Sequence[Claim] = (), shapes: Mapping[str, Sequence[Dim]] | None = None) -> Analysis:
        shapes = {**self._formula_inputs, **(shapes or {})}
        program = import_model(self.model, self.path, shapes, lambda module: analyse(Request(module)))
        analysis = analyse(Request(program, assumptions, shapes))
        sort_nodes(self.graph)  # only now is it known to have no cycle
        return analysis

    def new_name(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            name = f"{stem}_{next(self._numbers)}"
        self._taken.add(name)
        return name

    def constant(self, value: ArrayLike, dtype: Any = np.int64) -> str:
        """Return the name of an initializer with this value. Equal ones are shared."""
        array = np.asarray(value, dtype)
        key = array.dtype.name, array.shape, array.tobytes()
        if key not in self._constants:
            self._constants[key] = self.new_name(f"{_STEM}/constant")
            self.add_initializer(numpy_helper.from_array(array, self._constants[key]))
        return self._constants[key]

    def add_initializer(self, tensor: TensorProto) -> None:
        self.graph.initializer.append(tensor)
        if self.model.ir_version < 4:  # such a model lists each among its inputs
            self.graph.input.append(helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))

    def add(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        """Add a node with one output, and return that. `tidy` puts it in its place."""
        output = self.new_name(f"{_STEM}/{op_type}")
        self.graph.node.append(
            helper.make_node(op_type, inputs, [output], self.new_name(f"{output}_node"), **attributes)
        )
        return output

    def redirect(self, names: Mapping[str, str]) -> None:
        """Have every node read the new value for each old one, but in a subgraph that has its own of either name."""
        _rename_reads(self.graph, names)

    def declare_inputs(self, shapes: Mapping[str, Sequence[Dim]], analysis: Analysis) -> None:
        """Give inputs these shapes, in the file's own names for the analysis's symbols."""
        originals: dict[Dim, str] = {s: info.original for s, info in analysis.symbols.items() if info.original}
        for value in self.graph.input:
            if value.name in shapes:
                sizes = [originals.get(s, show(s)) if isinstance(s, Expr) else s for s in shapes[value.name]]
                declared = helper.make_tensor_type_proto(value.type.tensor_type.elem_type, sizes)
                value.type.tensor_type.shape.CopyFrom(declared.tensor_type.shape)
                if not all(isinstance(size, int | Symbol) for size in shapes[value.name]):
                    self._formula_inputs[value.name] = shapes[value.name]

    def forget_sizes(self) -> None:
        forget_sizes(self.model)

    def tidy(self, removable: Iterable[str]) -> None:
        """Put the nodes in order, and remove what nothing reads among the nodes with these outputs, and our own."""
        sort_nodes(self.graph)
        may_go = set(removable)
        read = {value.name for value in self.graph.output}
        for position, node in reversed(list(enumerate(self.graph.node))):
            outputs = list(filter(None, node.output))
            is_removable = all(name in may_go or name.startswith(f"{_STEM}/") for name in outputs)
            if outputs and is_removable and read.isdisjoint(outputs):
                del self.graph.node[position]
            else:
                read.update(needed_names(node))
        self._drop_unread(read)

    def _drop_unread(self, read: set[str]) -> None:
        graph = self.graph
        has_defaults = self.model.ir_version >= 4
        kept = read | {value.name for value in graph.input if has_defaults}
        unread = {tensor.name for tensor in graph.initializer} - kept
        _remove(graph.initializer, unread)
        _remove(graph.input, unread)
        self._constants = {key: name for key, name in self._constants.items() if name not in unread}
        defined = read.union(*(node.output for node in graph.node))
        _remove(graph.value_info, {value.name for value in graph.value_info} - defined)

    def write(self, output: Path) -> None:
        """External weights follow the model to another folder."""
        if self.path is not None and output.exists() and output.samefile(self.path):
            raise InputError(f"{output} is the input, which is never changed: write to another file")
        model = self.model
        if self.path is not None and self.path.parent.resolve() != output.parent.resolve():
            model = ModelProto()
            model.CopyFrom(self.model)
            copy_weights(model, self.path, output)
        files.write_atomically(output, model.SerializeToString())


def graphs_in(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from graphs_in(inner)


def names_in(graph: GraphProto) -> set[str]:
    """Return the names of the graph's own values and nodes."""
    names = {value.name for value in (*graph.input, *graph.initializer)}
    names.update(sparse.values.name for sparse in graph.sparse_initializer)
    return names.union(*([node.name, *node.output] for node in graph.node)) - {""}


def _rename_reads(graph: GraphProto, names: Mapping[str, str]) -> None:
    for node in graph.node:
        for position, name in enumerate(node.input):
            if name in names:
                node.input[position] = names[name]
        for inner in subgraphs(node):
            own = {value.name for value in (*inner.input, *inner.initializer)}.union(*(n.output for n in inner.node))
            outer = {old: new for old, new in names.items() if old not in own and new not in own}
            _rename_reads(inner, outer)
            for value in inner.output:
                value.name = outer.get(value.name, value.name)


def _remove(entries: Any, names: set[str]) -> None:
    for position in reversed(range(len(entries)) if names else ()):
        if entries[position].name in names:
            del entries[position]


def set_attribute(node: NodeProto, name: str, value: Any | None) -> None:
    _remove(node.attribute, {name})
    if value is not None:
        node.attribute.append(helper.make_attribute(name, value))
