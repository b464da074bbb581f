"""Forms of onnxruntime's own ops that it refuses at every size, or that a grid of sizes does not show."""

import numpy as np
import pytest

import symshape
from tests.importers.onnx.layer_cases import codes, ms
from tests.importers.onnx.microsoft_cases import f
from tests.importers.onnx.models import RUNTIME_ERRORS, feeds_for, session, shapes
from tests.importers.onnx.quantized_cases import LAYERS, MATRIX, WEIGHT, experts
from tests.importers.onnx.test_layers import parse

REFUSED = [
    ms("FastGelu", f()),
    ms("QuantizeLinear", f("2, 3"), f("1, 1")),
    ms("FusedMatMul", f("2, 2, 2"), f("2, 2"), transBatchA=1),
    ms("FusedMatMul", f("2, 2"), f("2, 2"), transBatchB=1),
    ms("SkipLayerNormalization", *[f("1, 2, 2, 4")] * 2, f("4")),
    ms("MatMulNBits", f("2, 40"), codes(72), f("9"), **MATRIX),
    ms("MatMulNBits", f("2, 40"), *WEIGHT, None, None, f("1, 3"), **MATRIX),
    ms("MoE", f("2, 1, 1, 2"), f("2, 2"), f("2, 2, 2"), None, f("2, 2, 2")),
    experts(4, (2,)),
    experts(4, (2,), block_size=32),
]


@pytest.mark.parametrize("given", REFUSED, ids=lambda given: given.model.graph.name)
def test_what_onnxruntime_always_refuses_is_a_contradiction(given):
    with pytest.raises(RUNTIME_ERRORS):
        session(given.model).run(None, feeds_for(given.model, {"S": 2}))
    with pytest.raises(symshape.ShapeError):
        symshape.infer(given.model)


@pytest.mark.parametrize("given", LAYERS, ids=lambda given: given.model.graph.name)
def test_quantised_weights_are_checked_and_lowered(given):
    analysis = symshape.infer(given.model)
    assert analysis.unchecked == []
    symshape.compile(analysis)


def test_experts_with_an_activation_that_only_cuda_has():
    given = ms("MoE", f("S, 4"), f("S, 3"), f("3, 5, 4"), None, f("3, 4, 5"), activation_type="relu2")
    assert shapes(given.model)["out0"] == ["S", 4]


def test_a_tokenizer_adds_an_axis_only_where_there_are_texts():
    model = parse("""g (string[N] x) => (y, z) {
        a = com.microsoft.Tokenizer <mark = 0, mincharnum = 1, pad_value = "#", tokenexp = "[a-z]+"> (x)
        y = Flatten (a)
        z = TfIdfVectorizer <max_gram_length = 1, min_gram_length = 1, max_skip_count = 0, mode = "TF",
            ngram_counts = [0], ngram_indexes = [0, 1], pool_strings = ["a", "b"]> (y) }""")
    assert shapes(model)["z"] == ["N", 2]
    for count, expected in ((0, (0,)), (2, (2, 3))):
        given = ms("Tokenizer", f"object[{count}]", mark=0, mincharnum=1, pad_value="#", tokenexp=".")
        (tokens,) = session(given.model).run(None, {"in0": np.full(count, "abc", object)})
        assert tokens.shape == expected
        assert len(shapes(given.model)["out0"]) == len(expected)
