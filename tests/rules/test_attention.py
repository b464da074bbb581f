import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

import symshape
from tests.rules.layers import assert_agrees_with_runtime, assert_rejected, layer, program, summary

SPLIT = "float32[B, 4, S, 3]", "float32[B, 2, T, 3]", "float32[B, 2, T, 5]"
PAST = "float32[B, 2, P, 3]", "float32[B, 2, P, 5]"


@pytest.mark.parametrize(
    "model",
    [
        layer("Attention", *SPLIT),
        layer("Attention", *SPLIT, "float32[S, T]", scale=0.3, softcap=2.0),
        layer("Attention", *SPLIT, None, *PAST, outputs=4, qk_matmul_output_mode=3),
        layer("Attention", *(x.replace("T", "S") for x in SPLIT), None, *PAST, outputs=3, is_causal=1),
        layer("Attention", "float32[B, S, 8]", "float32[B, T, 4]", "float32[B, T, 6]", q_num_heads=4, kv_num_heads=2),
        layer("RotaryEmbedding", "float32[B, 2, S, 4]", "float32[B, S, 2]", "float32[B, S, 2]", interleaved=1),
        layer(
            "RotaryEmbedding",
            *("float32[B, S, 12]", "float32[3, 2]", "float32[3, 2]", "int64[B, S]"),
            num_heads=2,
            rotary_embedding_dim=4,
        ),
    ],
    ids=lambda model: model.graph.name,
)
def test_attention_and_rotation(model):
    assert_agrees_with_runtime(model, sizes=(1, 2, 3), runs=8)


def test_past_and_new_keys_add_up():
    types, constraints = summary(program("attention", *SPLIT, "bool[S, M]", *PAST))
    assert types == [
        "float32[B, 4, S, 5]",
        "float32[B, 2, P + T, 3]",
        "float32[B, 2, P + T, 5]",
        "float32[B, 4, S, P + T]",
    ]
    assert len(constraints) == 1


def test_a_query_that_sees_no_key_gives_zeros():
    attend = symshape.compile(program("attention", *SPLIT, "bool[S, T]"))
    for keys in (0, 2):
        operands = (np.ones(shape, np.float32) for shape in ((1, 4, 2, 3), (1, 2, keys, 3), (1, 2, keys, 5)))
        y, *_ = attend(*operands, np.zeros((2, keys), bool))
        assert y.shape == (1, 4, 2, 5)
        assert not y.any()


@pytest.mark.parametrize("steps", [0, 1, 4])
@pytest.mark.parametrize(
    ("op_type", "shapes", "outputs", "attributes"),
    [
        (
            "LinearAttention",
            [(2, "T", 8), (2, "T", 4), (2, "T", 6), (2, 2, 2, 3), (2, "T", 4), (2, "T", 1)],
            3,
            {"q_num_heads": 4, "kv_num_heads": 2},
        ),
        (
            "LinearAttention",
            [(1, "T", 4), (1, "T", 4), (1, "T", 12)],
            2,
            {"q_num_heads": 2, "kv_num_heads": 2, "v_num_heads": 4, "update_rule": "linear"},
        ),
        ("CausalConvWithState", [(2, 3, "T"), (3, 1, 3), (3,), (2, 3, 4)], 2, {"dilation": 2, "activation": "silu"}),
        ("CausalConvWithState", [(2, 3, "T"), (3, 1, 1)], 2, {}),
    ],
)
def test_stateful_layers_agree_with_onnx_s_reference(op_type, shapes, outputs, attributes, steps):
    types = (f"float32[{', '.join(map(str, shape))}]" for shape in shapes)
    model, generator = layer(op_type, *types, outputs=outputs, opset=29, **attributes), np.random.default_rng(0)
    arrays = [generator.uniform(-1, 1, [steps if n == "T" else n for n in shape]).astype("float32") for shape in shapes]
    expected = ReferenceEvaluator(model).run(None, {f"in{index}": array for index, array in enumerate(arrays)})
    analysis = symshape.infer(model, bind={"T": steps})
    for name, ours, theirs in zip(analysis.outputs, symshape.compile(model)(*arrays), expected, strict=True):
        assert analysis.type(name).shape == ours.shape == theirs.shape
        np.testing.assert_allclose(ours, theirs, 1e-4, 1e-5)


def test_grouped_matmul_takes_each_row_through_its_groups():
    generator = np.random.default_rng(0)
    x, weights, bias = (generator.standard_normal(shape) for shape in ((4, 3), (5, 2, 3), (5, 2)))
    choices = generator.integers(0, 5, (4, 2))
    types = "float64[M, K]", "float64[G, N, K]", "int64[M, S]", "float64[G, N]"
    multiply = symshape.compile(layer("GroupedMatMul", *types, opset=29, transB=1))
    expected = np.einsum("mk,msnk->msn", x, weights[choices]) + bias[choices]
    np.testing.assert_allclose(multiply(x, weights, choices, bias)[0], expected)
    with pytest.raises(IndexError, match="none is numbered -1"):
        multiply(x, weights, np.full_like(choices, -1), bias)


@pytest.mark.parametrize(
    ("message", "op", "operands", "attributes"),
    [
        ("their number must be given", "attention", ["float32[B, S, 8]"] * 3, {}),
        ("8 features must divide into 3 heads", "attention", ["float32[B, S, 8]"] * 3, {"heads": 3, "key_heads": 1}),
        ("rank 3 or 4, not 2", "attention", ["float32[S, 8]"] * 3, {}),
        ("3 heads must divide among 2", "attention", ["float32[B, 3, S, 3]", *SPLIT[1:]], {}),
        ("must come together", "attention", [*SPLIT, None, PAST[0]], {}),
        ("covers 3 keys, but there are 2", "attention", [*["float32[1, 1, 2, 4]"] * 3, "bool[3]"], {}),
        ("must pair up", "rotary_embedding", ["float32[B, 1, S, 3]", *["float32[B, S, 1]"] * 2], {}),
        (
            "axis 2 of the state has size 3, but must have 2",
            "causal_conv",
            ["float32[B, C, L]", "float32[C, 1, 3]", None, "float32[B, C, 3]"],
            {},
        ),
        (
            "has 3 values for each token",
            "linear_attention",
            [*["float32[B, T, 4]"] * 3, None, "float32[B, T, 3]"],
            {"heads": 2, "key_heads": 2},
        ),
    ],
)
def test_layers_name_what_is_wrong(message, op, operands, attributes):
    assert_rejected(message, op, *operands, **attributes)


def test_the_update_rule_must_match_the_operands():
    with pytest.raises(symshape.InputError, match="'gated_delta' needs a decay"):
        symshape.infer(layer("LinearAttention", *["float32[B, T, 4]"] * 3, opset=29, q_num_heads=2, kv_num_heads=2))
