"""Computing, once and for all, the small values that follow from a model's constants."""

from __future__ import annotations

from collections.abc import Container
from math import prod

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from symshape import api
from symshape.editors.draft import Draft
from symshape.errors import SymshapeError
from symshape.importers.onnx.ordering import needed_names
from symshape.inference import Analysis
from symshape.ir import Tensor
from symshape.ir.dtypes import STRINGS

_MOST_ELEMENTS = 2**16
_KEPT = frozenset({"QuantizeLinear", "DequantizeLinear"})
"""Runtimes look for quantisation in the graph."""


def fold_constants(draft: Draft, analysis: Analysis, plain: Container[str]) -> bool:
    """Replace such values with initializers, and return whether there were any. `plain` has known ops' outputs."""
    graph = draft.graph
    outputs = {value.name for value in graph.output}
    types = analysis.types()

    def is_small(name: str) -> bool:
        found = types.get(name)
        if not isinstance(found, Tensor) or found.dims is None or found.dtype in STRINGS or name in analysis.inputs:
            return False
        sizes: list[int] = [size for size in found.dims if isinstance(size, int)]
        return len(sizes) == found.rank and int(prod(sizes)) <= _MOST_ELEMENTS

    tensors = [t for t in graph.initializer if is_small(t.name) and t.data_location != TensorProto.EXTERNAL]
    known = {"", *(tensor.name for tensor in tensors)}
    folded: list[NodeProto] = []
    for node in graph.node:
        results = list(filter(None, node.output))
        is_plain = all(name in plain and is_small(name) and name not in outputs for name in results)
        if is_plain and known.issuperset(needed_names(node)) and node.op_type not in _KEPT:
            known.update(results)
            folded.append(node)
    computed = {name for node in folded if node.op_type != "Constant" for name in node.output}
    read = {name for node in graph.node if not known.issuperset(node.output) for name in needed_names(node)}
    wanted = sorted(computed & read - {""})
    if not wanted or (arrays := _run(draft, folded, tensors, wanted)) is None:
        return False
    replacements = {}
    for name, array in zip(wanted, arrays, strict=True):
        replacements[name] = draft.new_name(f"{name}_folded")
        draft.add_initializer(numpy_helper.from_array(np.asarray(array), replacements[name]))
    draft.redirect(replacements)
    return True


def _run(
    draft: Draft, nodes: list[NodeProto], tensors: list[TensorProto], wanted: list[str]
) -> tuple[np.ndarray, ...] | None:
    """Return None if some op has no kernel, or fails."""
    outputs = [helper.make_empty_tensor_value_info(name) for name in wanted]
    graph = helper.make_graph(nodes, "constants", [], outputs, tensors)
    model = helper.make_model(graph, opset_imports=draft.model.opset_import, functions=draft.model.functions)
    try:
        with np.errstate(all="ignore"):
            return tuple(api.compile(model)())
    except (SymshapeError, IndexError, ValueError):
        return None
