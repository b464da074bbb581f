"""Writing inferred shapes back into a model, where Netron and other tools show them."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TensorShapeProto, ValueInfoProto
from xdsl.ir import Block

from symshape import files
from symshape.dims import Dim, Symbol, show
from symshape.errors import InputError
from symshape.importers.onnx.element_types import CODES
from symshape.importers.onnx.external import ExternalData
from symshape.importers.onnx.graphs import origin, real_inputs
from symshape.importers.onnx.ordering import in_order, subgraphs
from symshape.importers.onnx.signature import declared_size
from symshape.importers.sources import parse_file
from symshape.inference import Analysis
from symshape.ir import Tensor, Type
from symshape.ir.provenance import name_of, origin_of
from symshape.ir.types import UNKNOWN

Place = tuple[tuple[str | None, int], ...]
"""The way to a subgraph: each node on it, with the number of its region. Sibling subgraphs may reuse names."""


def write_annotated(analysis: Analysis, source_path: Path, output_path: Path) -> None:
    """Write the model with the analysis's shapes. External weights are copied if it goes to another folder."""
    model = parse_file(source_path)
    if not isinstance(model, ModelProto):
        raise InputError("shapes can be written to a .onnx file only for an ONNX model")
    _Annotator(analysis).annotate_model(model.graph)
    if source_path.parent.resolve() != output_path.parent.resolve():
        _bring_weights(model, source_path, output_path)
    files.write_atomically(output_path, model.SerializeToString())


class _Annotator:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._symbols = analysis, analysis.symbols
        self._overridden = analysis.overrides
        self._types: dict[tuple[Place, str], Type] = {}
        self._collect(analysis.main.body, ())

    def _collect(self, block: Block, place: Place) -> None:
        for value in (*block.args, *(result for op in block.ops for result in op.results)):
            if (name := name_of(value)) is not None:
                found = self._analysis.type(value)
                if self._types.setdefault((place, name), found) is not found:  # two nodes with one name
                    self._types[place, name] = UNKNOWN
        for op in block.ops:
            for number, region in enumerate(op.regions):
                step = origin_of(op), number
                self._collect(region.block, place if place[-1:] == (step,) else (*place, step))

    def annotate_model(self, graph: GraphProto) -> None:
        for value in real_inputs(graph):
            found = self._types[(), value.name]
            if value.name in self._overridden:
                self._write(value, found)
            elif isinstance(found, Tensor):
                for written, dim in zip(value.type.tensor_type.shape.dim, found.dims or (), strict=False):
                    if isinstance(dim, int) or declared_size(written) is None:
                        self._write_dim(written, dim)
        self._annotate(graph, ())

    def _annotate(self, graph: GraphProto, place: Place) -> None:
        _sort(graph)
        listed = {value.name for value in (*graph.output, *graph.value_info)}
        for name in (name for node in graph.node for name in node.output if name not in listed):
            if isinstance(found := self._types.get((place, name)), Tensor) and found.dtype:
                graph.value_info.add(name=name)
        for value in (*graph.output, *graph.value_info, *(graph.input if place else ())):
            self._write(value, self._types.get((place, value.name), UNKNOWN))
        for node in graph.node:
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    self._annotate(attribute.g, (*place, (origin(node), int(attribute.name == "else_branch"))))

    def _write(self, value: ValueInfoProto, found: Type) -> None:
        """What the file says stays where nothing better is known, unless it was written for other input shapes."""
        written = value.type.tensor_type
        if self._overridden:
            for stale in written.shape.dim:
                stale.Clear()
        if not isinstance(found, Tensor) or found.dtype is None:
            return
        written.elem_type = CODES[found.dtype]
        if found.dims is None:
            return
        if len(written.shape.dim) != len(found.dims) or not found.dims:
            written.shape.CopyFrom(TensorShapeProto(dim=[TensorShapeProto.Dimension() for _ in found.dims]))
        for entry, dim in zip(written.shape.dim, found.dims, strict=True):
            self._write_dim(entry, dim)

    def _write_dim(self, written: TensorShapeProto.Dimension, dim: Dim) -> None:
        if isinstance(dim, int):
            if dim.bit_length() < 64:
                written.dim_value = dim
        elif self._symbols.unknown_symbols.isdisjoint(dim.symbols):
            original = self._symbols[dim].original if isinstance(dim, Symbol) and dim in self._symbols else None
            written.dim_param = original or show(dim)


def _sort(graph: GraphProto) -> None:
    """ONNX's checker wants nodes in order."""
    nodes = graph.node[:]
    positions = {id(node): position for position, node in enumerate(in_order(nodes))}
    if any(positions[id(node)] != position for position, node in enumerate(nodes)):
        graph.node.sort(key=lambda node: positions[id(node)])


def _bring_weights(model: ModelProto, source: Path, output: Path) -> None:
    """A reference cannot leave the model's folder, nor be a link, so the files are copied. Missing ones stay so."""
    copies: dict[Path, str] = {}
    tensors = [*_graph_tensors(model.graph), *(t for function in model.functions for t in _node_tensors(function.node))]
    for tensor in tensors:
        weights = None
        if tensor.data_location == TensorProto.EXTERNAL:
            with suppress(InputError):
                weights = ExternalData.of(tensor).file(source)
        if weights is None:
            continue
        if weights not in copies:
            copies[weights] = f"{output.name}.data{len(copies) or ''}"
            with files.opened(weights) as original, files.replacing(output.with_name(copies[weights])) as copy:
                shutil.copyfileobj(original, copy)
        for entry in tensor.external_data:
            if entry.key == "location":
                entry.value = copies[weights]


def _graph_tensors(graph: GraphProto) -> Iterator[TensorProto]:
    yield from graph.initializer
    for sparse in graph.sparse_initializer:
        yield from (sparse.values, sparse.indices)
    yield from _node_tensors(graph.node)


def _node_tensors(nodes: Sequence[NodeProto]) -> Iterator[TensorProto]:
    for node in nodes:
        for attribute in node.attribute:
            yield from (
                attribute.t,
                *attribute.tensors,
                attribute.sparse_tensor.values,
                attribute.sparse_tensor.indices,
            )
        for graph in subgraphs(node):
            yield from _graph_tensors(graph)
