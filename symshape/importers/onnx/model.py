"""From an ONNX model to a program."""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import partial
from pathlib import Path

from onnx import ModelProto, ValueInfoProto, defs
from xdsl.dialects.builtin import ModuleOp

import symshape.importers.onnx.ops
import symshape.rules  # noqa: F401  (these declare the translators and the ops)
from symshape.importers.kit import Emitter
from symshape.importers.onnx.channel_blocks import channel_block
from symshape.importers.onnx.defaults import can_vary, inputs_with_defaults, required_inputs, warn_of_defaults
from symshape.importers.onnx.formulas import with_harmless_formulas
from symshape.importers.onnx.functions import local_functions, opset_versions
from symshape.importers.onnx.graphs import GraphTranslator
from symshape.importers.onnx.serialization import check_has_graph
from symshape.importers.onnx.signature import Signature
from symshape.importers.onnx.tensors import Tensors
from symshape.inference import Analysis


def import_model(
    model: ModelProto, path: Path | None, named_inputs: Container[str], infer: Callable[[ModuleOp], Analysis]
) -> ModuleOp:
    """See `read_program` for the last two arguments."""
    check_has_graph(model, path)
    inputs = required_inputs(model.graph)
    defaulted = inputs_with_defaults(model) if len(inputs) < len(model.graph.input) else []
    inputs += [value for value in defaulted if value.name in named_inputs or can_vary(value)]
    names = [value.name for value in defaulted]
    return with_harmless_formulas(inputs, partial(_translate, model, path, inputs, names), infer)


def _translate(
    model: ModelProto, path: Path | None, inputs: list[ValueInfoProto], defaulted: list[str], signature: Signature
) -> ModuleOp:
    emitter = Emitter()
    tensors = Tensors(path and path.absolute())
    opsets = {"": defs.onnx_opset_version()} | opset_versions(model.opset_import)
    translator = GraphTranslator(emitter, tensors, signature, local_functions(model), opsets, channel_block(model))
    arguments = []
    for value in inputs:
        arguments.append((value.name, emitter.input(value.name, signature.input_type(value.name, value.type))))

    input_names = {value.name for value in inputs}
    optional = [name for name in defaulted if name in input_names]
    outputs = translator.translate_graph(model.graph, arguments, optional)
    if constants := dict.fromkeys(name for name in defaulted if name not in input_names):
        warn_of_defaults(emitter, constants)
    initializers = dict(tensors.initializers(model.graph)) if optional else {}
    return emitter.finish(
        outputs,
        renamed=signature.symbols.renamed,
        unnamed=signature.symbols.unnamed,
        defaults=[initializers[name] for name in optional],
    )
