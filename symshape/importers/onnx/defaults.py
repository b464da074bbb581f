"""Inputs with defaults: initializers that the graph also lists as inputs.

From IR version 4 on a caller may replace them. But many exporters list every weight and constant so, and then nothing
could be inferred. So one is an input only if it has a dim that can vary or the user names it. The rest are constants,
with a warning for each whose elements decide a shape.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from onnx import GraphProto, ModelProto, ValueInfoProto
from xdsl.ir import Block, Operation, SSAValue

from symshape.importers.kit import Emitter
from symshape.importers.kit.emitter import payload_of
from symshape.importers.onnx.signature import declared_size
from symshape.ir import SymOp, Tensor
from symshape.ir.dtypes import INEXACT
from symshape.ir.provenance import name_of, node_label
from symshape.ir.structure import IfOp, LoopOp, yielded

_FIRST_VERSION_WITH_DEFAULTS = 4
_WARNING = "its default decides a shape, though a caller may pass another value; name it with --input to allow for that"
_SIZE_OPERANDS = frozenset({
    "shape", "output_shape", "image_shape", "block_shape", "size", "sizes", "length", "count", "depth", "repeats",
    "pads", "axes", "start", "stop", "step", "starts", "ends", "steps", "k", "roi", "scales", "max_per_class",
    "frame_length", "dft_length", "bands", "total_length", "position",
})  # fmt: skip
"""What rules call the operands whose elements they read as sizes or axes."""


def initializer_names(graph: GraphProto) -> set[str]:
    names = {tensor.name for tensor in graph.initializer}
    return names | {tensor.values.name for tensor in graph.sparse_initializer}


def required_inputs(graph: GraphProto) -> list[ValueInfoProto]:
    initialized = initializer_names(graph)
    return [value for value in graph.input if value.name not in initialized]


def inputs_with_defaults(model: ModelProto) -> list[ValueInfoProto]:
    if model.ir_version < _FIRST_VERSION_WITH_DEFAULTS:
        return []
    initialized = initializer_names(model.graph)
    return [value for value in model.graph.input if value.name in initialized]


def can_vary(value: ValueInfoProto) -> bool:
    return not all(isinstance(declared_size(dim), int) for dim in value.type.tensor_type.shape.dim)


def warn_of_defaults(emitter: Emitter, names: Collection[str]) -> None:
    """Walk back from each operand that is read as sizes, and warn of those of these constants that turn up.

    The walk stops at values that are computed from weights or from float inputs. Inference does not follow their
    elements, so it takes nothing for granted there.
    """
    ops = list(emitter.block.walk())
    seen = _bulk_data(emitter.block, ops)
    pending = [operand for op in ops for operand in _size_operands(op)]
    deciding = set()
    while pending:
        value = pending.pop()
        if value in seen:
            continue
        seen.add(value)
        pending += _sources(value)
        if value.owner.parent is emitter.block and name_of(value) in names:
            deciding.add(name_of(value))
    for name in names:
        if name in deciding:
            emitter.stand_for(node_label("input", name))
            emitter.add("warn", text=_WARNING)


def _bulk_data(body: Block, ops: Sequence[Operation]) -> set[SSAValue]:
    bulk: set[SSAValue] = {
        value for value in body.args if isinstance(value.type, Tensor) and value.type.dtype in INEXACT
    }
    for op in ops:
        if isinstance(op, SymOp) and op.results:
            payload = payload_of(op.results[0])
            if (payload and not payload.is_tracked) or not bulk.isdisjoint(_sources(op.results[0])):
                bulk.update(op.results)
    return bulk


def _size_operands(op: Operation) -> Sequence[SSAValue]:
    if isinstance(op, IfOp):
        return [op.condition]
    if isinstance(op, LoopOp):
        return [op.limit, op.condition, yielded(op.body.block)[0]]
    if isinstance(op, SymOp):
        return _operands_called(op, _SIZE_OPERANDS)
    return []


def _sources(value: SSAValue) -> Iterator[SSAValue]:
    """Yield the values from whose elements this one's may be computed."""
    op = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
    if isinstance(op, SymOp):
        unread = _operands_called(op, op.declaration.traits.shape_only)
        yield from (operand for operand in op.operands if operand not in unread)
    elif op is not None:
        yield from op.operands
        for region in op.regions:
            yield from yielded(region.block)


def _operands_called(op: SymOp, names: Collection[str]) -> list[SSAValue]:
    arguments = op.arguments
    chosen = (arguments[position] for position in op.declaration.positions_of(names, len(arguments)))
    return [operand for operand in chosen if operand is not None]
