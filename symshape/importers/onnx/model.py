"""From an ONNX model to a program."""

from __future__ import annotations

from pathlib import Path

from onnx import ModelProto, defs
from xdsl.dialects.builtin import ModuleOp

import symshape.importers.onnx.ops
import symshape.rules  # noqa: F401  (these declare the translators and the ops)
from symshape.importers.kit import Emitter
from symshape.importers.onnx.functions import local_functions, opset_versions
from symshape.importers.onnx.graphs import GraphTranslator, real_inputs
from symshape.importers.onnx.serialization import check_has_graph
from symshape.importers.onnx.signature import Signature
from symshape.importers.onnx.tensors import Tensors


def import_model(model: ModelProto, path: Path | None) -> ModuleOp:
    check_has_graph(model, path)
    emitter, inputs = Emitter(), real_inputs(model.graph)
    signature = Signature(inputs)
    opsets = {"": defs.onnx_opset_version()} | opset_versions(model.opset_import)
    scope = GraphTranslator(emitter, Tensors(path and path.absolute()), signature, local_functions(model), opsets)
    types = [(value.name, signature.input_type(value.name, value.type)) for value in inputs]
    arguments = [(name, emitter.input(name, declared)) for name, declared in types]
    outputs = scope.translate_graph(model.graph, arguments)
    return emitter.finish(outputs, renamed=signature.symbols.renamed, unnamed=signature.symbols.unnamed)
