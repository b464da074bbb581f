"""Every translator has a case: one of ONNX's own operator tests, or else a model that onnxruntime runs."""

import onnx
import pytest

from symshape.importers.onnx import ops  # noqa: F401  (declares the translators)
from symshape.importers.onnx.node import TRANSLATORS
from tests.importers.harness import Case, assert_all_exercised, check
from tests.importers.onnx import (
    attention_cases,
    classical_cases,
    device_cases,
    microsoft_cases,
    nchwc_cases,
    quantized_cases,
)
from tests.importers.onnx.operator_cases import operator_cases
from tests.importers.onnx.runtime_cases import MODELS, runtime_case

CONTRIBUTED_TO_THE_DEFAULT_DOMAIN = {
    "Affine", "Crop", "ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh", "SimplifiedLayerNormalization",
    "MemcpyFromHost", "MemcpyToHost",
}  # fmt: skip
EXCEPTIONS = {
    f"com.microsoft.{given.model.graph.name}": "It needs a GPU, bound buffers or a whole decoder."
    for given, _ in device_cases.SHAPES
} | {f"ai.onnx.ml.{name}": "A case has no maps." for name in ("CastMap", "DictVectorizer", "ZipMap")}
"""`test_layers.py` holds their shapes against other sources."""


@pytest.mark.parametrize("name", MODELS)
def test_every_shape_is_resolved_and_every_result_is_onnxruntimes(name):
    check(runtime_case(name))


def is_newer_than_onnx(key):
    if key.domain or key.op_type in CONTRIBUTED_TO_THE_DEFAULT_DOMAIN:
        return False
    return key.since > onnx.defs.onnx_opset_version() or not onnx.defs.has(key.op_type)


def test_every_translator_has_a_case():
    exceptions = {str(key): "The installed onnx lacks it." for key in TRANSLATORS.built_in() if is_newer_than_onnx(key)}
    attention = [*attention_cases.LAYERS, *attention_cases.FOR_DEVICES, attention_cases.SPARSE]
    layers = [*microsoft_cases.LAYERS, *attention, *quantized_cases.LAYERS, *classical_cases.LAYERS]
    models = [*(given.model for given in layers), *map(nchwc_cases.saved, nchwc_cases.NETWORKS)]
    cases = [*operator_cases().values(), *map(runtime_case, MODELS), *(Case(model, []) for model in models)]
    assert_all_exercised(TRANSLATORS, cases, exceptions | EXCEPTIONS)
