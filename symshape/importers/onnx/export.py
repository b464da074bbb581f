"""Writing inferred shapes back into a model, where Netron and other tools show them.

Runtimes believe what is written: they fold it into constants, and share buffers between dims of one name. So a shape
must follow from the new file's own inputs, and never from an assumption that the file cannot state.
"""

from __future__ import annotations

from collections.abc import Container
from pathlib import Path

from onnx import GraphProto, ModelProto, TensorShapeProto, ValueInfoProto, checker, shape_inference
from xdsl.ir import Block, SSAValue

from symshape import files
from symshape.constraints.symbols import identifier
from symshape.dims import Dim, Symbol, show, substitute, symbols_of
from symshape.errors import InputError
from symshape.importers.onnx.dead_regions import values_leading_to_dead_regions
from symshape.importers.onnx.element_types import CODES
from symshape.importers.onnx.external import copy_weights
from symshape.importers.onnx.graphs import origin
from symshape.importers.onnx.ordering import in_order, subgraphs
from symshape.importers.sources import parse_file
from symshape.inference import Analysis, analyse
from symshape.inference.program import Request
from symshape.ir import Shape, Tensor, Type
from symshape.ir.provenance import name_of, origin_of
from symshape.ir.structure import defaults_of
from symshape.ir.types import UNKNOWN

Place = tuple[tuple[str | None, int], ...]
"""The way to a subgraph: each node on it, with the number of its region. Sibling subgraphs may reuse names."""

_NOTE = "symshape: "


def write_annotated(analysis: Analysis, source_path: Path, output_path: Path) -> list[str]:
    """Write the model with its shapes, and return warnings. External weights follow it to another folder."""
    withheld = values_leading_to_dead_regions(analysis)
    why = "they lead to a subgraph that cannot run, and a runtime that knew them might refuse the model"
    model = _annotated(_read_model(source_path), analysis, withheld)
    if not _passes_onnx_inference(model) and _passes_onnx_inference(original := _read_model(source_path)):
        withheld = {*analysis.main.body.args, *(value for op in analysis.main.body.walk() for value in op.results)}
        why = "ONNX's own inference would refuse them"
        model = _annotated(original, analysis, withheld)
    if source_path.parent.resolve() != output_path.parent.resolve():
        copy_weights(model, source_path, output_path)
    files.write_atomically(output_path, model.SerializeToString())
    if any(name_of(value) is not None for value in withheld):
        return [f"some shapes are written only as doc strings, and inputs may keep their dims: {why}"]
    return []


def annotate_outputs(model: ModelProto, analysis: Analysis) -> None:
    """Write the shapes of the model's outputs, and drop what it says of its other values."""
    del model.graph.value_info[:]
    annotator = _Annotator(analysis.without_narrow_assumptions(), values_leading_to_dead_regions(analysis))
    for value in model.graph.output:
        annotator.write(value, ())


def _read_model(path: Path) -> ModelProto:
    model = parse_file(path)
    if not isinstance(model, ModelProto):
        raise InputError("shapes can be written to a .onnx file only for an ONNX model")
    sort_nodes(model.graph)
    return model


def sort_nodes(graph: GraphProto) -> None:
    """ONNX's checker wants nodes in order."""
    nodes = graph.node[:]
    positions = {id(node): position for position, node in enumerate(in_order(nodes))}
    if any(positions[id(node)] != position for position, node in enumerate(nodes)):
        graph.node.sort(key=lambda node: positions[id(node)])
    for node in nodes:
        for inner in subgraphs(node):
            sort_nodes(inner)


def _passes_onnx_inference(model: ModelProto) -> bool:
    try:
        shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except (shape_inference.InferenceError, checker.ValidationError, ValueError, IndexError, RuntimeError):
        return False
    return True


def _annotated(model: ModelProto, analysis: Analysis, withheld: Container[SSAValue]) -> ModelProto:
    shapes = _input_shapes(analysis, withheld)
    if analysis.overrides:
        forget_sizes(model)
    if analysis.assumptions or analysis.overrides:
        analysis = analyse(Request(analysis.program, overrides=shapes))
    annotator = _Annotator(analysis.without_narrow_assumptions(), withheld)
    for value in model.graph.input:
        if value.name in shapes:
            annotator.write_shape(value, shapes[value.name])
    annotator.annotate(model.graph, ())
    return model


def _input_shapes(analysis: Analysis, withheld: Container[SSAValue]) -> dict[str, Shape]:
    """Return the shapes to declare. Sizes that can have one value only are fixed, where that does no harm.

    It does on the way to a dead region, and in an input whose default has another size.
    """
    body = analysis.main.body
    defaults = defaults_of(body)
    taken = {symbol.name for symbol, _ in analysis.symbols.items()}
    shapes: dict[str, Shape] = {}
    kept_open: set[Symbol] = set()
    for name, value in zip(analysis.inputs, body.args, strict=True):
        given = analysis.main.given_type(value)
        if not isinstance(given, Tensor) or given.dims is None:
            continue
        dims = list(given.dims)
        if value in withheld or value in defaults:
            declared = dict(enumerate(value.type.dims or ())) if isinstance(value.type, Tensor) else {}
            for axis, dim in enumerate(dims):
                if isinstance(dim, int) and dim != declared.get(axis):
                    dims[axis] = symbol = Symbol(identifier(f"{name}_{axis}", taken))
                    taken.add(symbol.name)
            kept_open.update(symbols_of(dims))
        shapes[name] = tuple(dims)
    facts = analysis.facts()
    fixed: dict[Symbol, Dim] = {}
    for symbol in symbols_of(dim for dims in shapes.values() for dim in dims):
        if symbol not in kept_open and isinstance(size := facts.simplify(symbol), int):
            fixed[symbol] = size
    return {name: tuple(substitute(dim, fixed) for dim in dims) for name, dims in shapes.items()}


def forget_sizes(model: ModelProto) -> None:
    """Clear the sizes that were written for other input shapes."""
    values: list[ValueInfoProto] = [*model.graph.output, *model.graph.value_info]
    nodes = model.graph.node[:]
    for function in model.functions:
        values += function.value_info
        nodes += function.node
    while nodes:
        for graph in subgraphs(nodes.pop()):
            values += [*graph.input, *graph.output, *graph.value_info]
            nodes += graph.node
    for value in values:
        declared = value.type
        while (kind := declared.WhichOneof("value")) in ("optional_type", "sequence_type"):
            declared = getattr(declared, kind).elem_type
        for dim in declared.tensor_type.shape.dim:
            dim.Clear()


class _Annotator:
    def __init__(self, analysis: Analysis, withheld: Container[SSAValue]) -> None:
        self._analysis = analysis
        self._withheld = withheld
        self._originals = {symbol: info.original for symbol, info in analysis.symbols.items() if info.original}
        self._values: dict[tuple[Place, str], list[SSAValue]] = {}
        """Several where two nodes have one name."""
        self._collect(analysis.main.body, ())

    def _collect(self, block: Block, place: Place) -> None:
        for value in (*block.args, *(result for op in block.ops for result in op.results)):
            if (name := name_of(value)) is not None:
                self._values.setdefault((place, name), []).append(value)
        for op in block.ops:
            for number, region in enumerate(op.regions):
                step = origin_of(op), number
                self._collect(region.block, place if place[-1:] == (step,) else (*place, step))

    def _type(self, place: Place, name: str) -> Type:
        types = set(map(self._analysis.type, self._values.get((place, name), ())))
        return types.pop() if len(types) == 1 else UNKNOWN

    def annotate(self, graph: GraphProto, place: Place) -> None:
        listed = {value.name for value in (*graph.output, *graph.value_info)}
        for name in (name for node in graph.node for name in node.output if name not in listed):
            if isinstance(found := self._type(place, name), Tensor) and found.dtype:
                graph.value_info.add(name=name)
        for value in (*graph.output, *graph.value_info, *(graph.input if place else ())):
            self.write(value, place)
        for node in graph.node:
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    self.annotate(attribute.g, (*place, (origin(node), int(attribute.name == "else_branch"))))

    def write(self, value: ValueInfoProto, place: Place) -> None:
        """What the file says stays where nothing better is known."""
        found = self._type(place, value.name)
        is_tensor = value.type.WhichOneof("value") in ("tensor_type", None)
        if not is_tensor or not isinstance(found, Tensor) or found.dtype is None:
            return
        value.type.tensor_type.elem_type = CODES[found.dtype]
        if value.doc_string.startswith(_NOTE):
            value.ClearField("doc_string")
        if any(alias in self._withheld for alias in self._values[place, value.name]):
            value.doc_string = value.doc_string or f"{_NOTE}{found}"
        elif found.dims is not None:
            self.write_shape(value, found.dims)

    def write_shape(self, value: ValueInfoProto, dims: Shape) -> None:
        shape = value.type.tensor_type.shape
        if len(shape.dim) != len(dims) or not dims:
            shape.CopyFrom(TensorShapeProto(dim=[TensorShapeProto.Dimension() for _ in dims]))
        for written, dim in zip(shape.dim, dims, strict=True):
            if isinstance(dim, int):
                if dim.bit_length() < 64:
                    written.dim_value = dim
            elif self._analysis.symbols.unknown_symbols.isdisjoint(dim.symbols):
                written.dim_param = self._dim_name(dim)

    def _dim_name(self, dim: Dim) -> str:
        if isinstance(dim, Symbol) and dim in self._originals:
            return self._originals[dim]
        text = show(dim)
        while text in self._originals.values():  # the formula `past + 1` is not the dim that is merely called so
            text = f"({text})"
        return text
