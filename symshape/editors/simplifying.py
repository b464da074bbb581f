"""Simplifying an ONNX model by what is proved of its shapes.

The analysis makes none of the engine's own assumptions, so each rewrite holds at every size at which the model runs.
A round takes the branches that are decided, or else removes no-ops and writes each needed size anew. Then constants are
folded, and equal nodes merged. Rounds repeat while the model shrinks.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from onnx import ModelProto, NodeProto, TensorProto
from xdsl.ir import Operation

from symshape import api
from symshape.constraints.claims import Claim
from symshape.dims import Dim, substitute, symbols_of
from symshape.editors.branches import inline_side
from symshape.editors.draft import Draft
from symshape.editors.folding import fold_constants
from symshape.editors.sizes import rewrite_sizes
from symshape.importers.onnx.defaults import can_vary
from symshape.importers.onnx.ordering import needed_names
from symshape.inference import Analysis
from symshape.ir import SymOp, Tensor
from symshape.ir.provenance import name_of, origin_of

_MAX_ROUNDS = 16
_MOST_SHARED_BYTES = 1024
ASSUMES = "symshape.assumes"
"""The key in a model's metadata for what it was simplified under."""


class Simplified:
    def __init__(self, draft: Draft, nodes_before: int) -> None:
        self._draft = draft
        self.model: ModelProto = draft.model
        self.nodes_before = nodes_before

    def write(self, path: str | Path) -> None:
        """External weights follow the model to another folder."""
        self._draft.write(Path(path))


def simplify(
    source: Any,
    assume: Iterable[Any] = (),
    *,
    bind: Mapping[str, int] | None = None,
    inputs: Mapping[str, str | Sequence[Any]] | None = None,
) -> Simplified:
    """Return a copy of an ONNX model without needless shape arithmetic. The arguments are as for `infer`."""
    draft = Draft(source)
    nodes_before = len(draft.graph.node)
    assumptions, shapes = api.read_options(assume, bind, inputs)
    assumptions = _settle_inputs(draft, assumptions, shapes)
    for _ in range(_MAX_ROUNDS):
        size_before = len(draft.graph.node)
        if not _round(draft, assumptions) and len(draft.graph.node) >= size_before:
            break
    if assumptions:
        _note_assumptions(draft.model, assumptions)
    return Simplified(draft, nodes_before)


def _note_assumptions(model: ModelProto, assumptions: list[Claim]) -> None:
    entry = next((entry for entry in model.metadata_props if entry.key == ASSUMES), None)
    entry = entry or model.metadata_props.add(key=ASSUMES)
    entry.value = "; ".join(filter(None, [entry.value, *(claim.text for claim in assumptions)]))


def _settle_inputs(draft: Draft, assumptions: list[Claim], shapes: Mapping[str, Sequence[Dim]]) -> list[Claim]:
    """Write the given shapes and the bound sizes into the inputs, and return what is left of the assumptions."""
    if not assumptions and not shapes:
        return []
    analysis = draft.analyse(assumptions, shapes)
    fixed = {s: size for s, size in filter(None, (c.binding for c in assumptions)) if analysis.symbols.are_inputs(s)}
    settled = {}
    for name, given in analysis.input_types.items():
        if isinstance(given, Tensor) and given.dims and (name in shapes or fixed.keys() & set(symbols_of(given.dims))):
            settled[name] = [substitute(size, fixed) for size in given.dims]
    draft.declare_inputs(settled, analysis)
    if shapes:
        draft.forget_sizes()
    return [left for claim in assumptions if (left := claim.at(fixed)).value != 1]


def _round(draft: Draft, assumptions: list[Claim]) -> bool:
    """Return whether a branch was taken, whose nodes wait for the next round."""
    analysis = _exact_analysis(draft, assumptions)
    plain = _plain_values(analysis)
    if _take_branches(draft, analysis):
        draft.tidy(plain)
        return True
    _skip_no_ops(draft, analysis)
    rewrite_sizes(draft, analysis, plain)
    draft.tidy(plain)
    analysis = _exact_analysis(draft, assumptions)
    plain = _plain_values(analysis)
    fold_constants(draft, analysis, plain)
    _merge_equals(draft, plain)
    draft.tidy(plain)
    return False


def _exact_analysis(draft: Draft, assumptions: list[Claim]) -> Analysis:
    """An input's default is not taken for a constant, as a caller may give another."""
    defaults = {tensor.name: tensor.dims for tensor in draft.graph.initializer if draft.model.ir_version >= 4}
    optional = [value for value in draft.graph.input if value.name in defaults]
    shapes = {value.name: tuple(defaults[value.name]) for value in optional if not can_vary(value)}
    return draft.analyse(assumptions, shapes).without_assumptions()


def _plain_values(analysis: Analysis) -> set[str]:
    """Return the outputs of the nodes that are known, and give the same results each time."""
    ops = list(analysis.main.body.ops)
    special = {origin_of(op) for op in ops if any(map(_is_special, op.walk()))}
    named = (name_of(result) for op in ops if origin_of(op) not in special for result in op.results)
    return {name for name in named if name is not None}


def _is_special(op: Operation) -> bool:
    return isinstance(op, SymOp) and (op.declaration.traits.random or op.declaration.traits.opaque)


def _take_branches(draft: Draft, analysis: Analysis) -> bool:
    types = analysis.types()
    decided = []
    for node in draft.graph.node:
        condition = types.get(node.input[0]) if node.op_type == "If" and not node.domain else None
        if isinstance(condition, Tensor) and condition.contents in ((0,), (1,)) and any(node.output):
            decided.append((list(node.output), condition.contents == (1,)))
    for results, is_then in decided:
        inline_side(draft, results, is_then)
    return bool(decided)


def _skip_no_ops(draft: Draft, analysis: Analysis) -> None:
    sources: dict[str, str] = {}
    for node in draft.graph.node:
        if node.input and len(node.output) == 1 and _passes_on(analysis, node):
            sources[node.output[0]] = sources.get(node.input[0], node.input[0])
    draft.redirect(sources)


def _passes_on(analysis: Analysis, node: NodeProto) -> bool:
    op: Any = analysis.value(node.output[0]).owner if node.output[0] else None
    if op is None or not op.operands:
        return False
    return name_of(op.operands[0]) == node.input[0] and analysis.is_no_op(op)


def _merge_equals(draft: Draft, plain: set[str]) -> None:
    inputs = {value.name for value in draft.graph.input if draft.model.ir_version >= 4}
    firsts: dict[Hashable, Sequence[str]] = {}
    same: dict[str, str] = {}
    for tensor in draft.graph.initializer:
        if tensor.name not in inputs and (key := _key_of_tensor(tensor)) is not None:
            same[tensor.name] = firsts.setdefault(key, [tensor.name])[0]
    for node in draft.graph.node:
        if plain.issuperset(filter(None, node.output)):
            first = firsts.setdefault(_key_of_node(node, same), list(node.output))
            same.update((name, kept) for name, kept in zip(node.output, first, strict=True) if name)
    draft.redirect({name: kept for name, kept in same.items() if name != kept})


def _key_of_tensor(tensor: TensorProto) -> Hashable:
    """Weights that are equal stay apart, as they may be trained again."""
    if tensor.data_type != TensorProto.INT64 or not 0 < len(tensor.raw_data) <= _MOST_SHARED_BYTES:
        return None
    return tuple(tensor.dims), tensor.raw_data


def _key_of_node(node: NodeProto, same: Mapping[str, str]) -> Hashable:
    attributes = sorted(attribute.SerializeToString() for attribute in node.attribute)
    reads = [same.get(name, name) for name in (*node.input, *needed_names(node))]
    return node.domain, node.op_type, node.overload, *attributes, *reads, *map(bool, node.output)
