"""From an ONNX model, or the bytes of its file, to a program."""

from __future__ import annotations

from mmap import mmap
from pathlib import Path

from google.protobuf.message import DecodeError
from onnx import ModelProto, defs
from xdsl.dialects.builtin import ModuleOp

import symshape.importers.onnx.ops
import symshape.rules  # noqa: F401  (these declare the translators and the ops)
from symshape.errors import InputError
from symshape.importers.kit import Emitter
from symshape.importers.onnx.functions import local_functions, opset_versions
from symshape.importers.onnx.graphs import Scope, real_inputs
from symshape.importers.onnx.signature import Signature
from symshape.importers.onnx.tensors import Tensors
from symshape.importers.onnx.wire import without_weights


def parse_model(data: bytes, path: Path | None, *, skip_weights: bool = False) -> ModelProto:
    model = ModelProto()
    try:
        model.ParseFromString(without_weights(data, path.name) if skip_weights and path else data)
    except DecodeError:
        raise InputError(f"{path or 'the input'} is not an ONNX model, or it is truncated or damaged") from None
    return model


def read_onnx(data: bytes, path: Path | None) -> ModuleOp:
    """Translate a file's bytes. Weights that are external, or in a mapped file, are read only when they are needed."""
    return import_model(parse_model(data, path, skip_weights=isinstance(data, mmap)), path)


def import_model(model: ModelProto, path: Path | None) -> ModuleOp:
    if not model.HasField("graph"):
        raise InputError(f"{path or 'the input'} is not an ONNX model, or it is truncated: it has no graph")
    emitter, inputs = Emitter(), real_inputs(model.graph)
    signature = Signature(inputs)
    opsets = {"": defs.onnx_opset_version()} | opset_versions(model.opset_import)
    scope = Scope(emitter, Tensors(path and path.absolute()), signature, local_functions(model), opsets)
    types = [(value.name, signature.input_type(value.name, value.type)) for value in inputs]
    arguments = [(name, emitter.input(name, declared)) for name, declared in types]
    outputs = scope.translate_graph(model.graph, arguments)
    return emitter.finish(outputs, renamed=signature.symbols.renamed, unnamed=signature.symbols.unnamed)
