"""onnxruntime's own ops, against onnxruntime."""

import numpy as np
import pytest

import symshape
from tests.rules.layers import assert_agrees_with_runtime, layer

HIDDEN, GAINS = "float32[B, S, 4]", "float32[4]"


def contrib(op_type, *operands, **attributes):
    return layer(op_type, *operands, domain="com.microsoft", **attributes)


def packed(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize(
    "model",
    [
        contrib("Gelu", HIDDEN),
        contrib("BiasGelu", HIDDEN, GAINS),
        contrib("FastGelu", HIDDEN),
        contrib("FastGelu", HIDDEN, GAINS),
        contrib("QuickGelu", HIDDEN),
        contrib("FusedMatMul", "float32[B, K, M]", "float32[N, K]", transA=1, transB=1, alpha=0.25),
        contrib("FusedMatMul", "float32[K]", "float32[K, N]", transA=1),
        contrib("FusedMatMul", "float32[M, B, 2, K]", "float32[N, B, 2, K]", transBatchA=1, transBatchB=1, transB=1),
        layer("SimplifiedLayerNormalization", HIDDEN, GAINS),
        contrib("SkipLayerNormalization", HIDDEN, "float32[S, 4]", GAINS, GAINS, GAINS, outputs=[0, 3]),
        contrib("SkipSimplifiedLayerNormalization", HIDDEN, HIDDEN, GAINS, GAINS, outputs=[0, 3], epsilon=0.1),
        contrib("MatMulNBits", "float32[B, S, 40]", packed(3, 3, 8), "float32[9]", K=40, N=3, block_size=16),
        contrib(
            "MatMulNBits",
            *("float32[S, 40]", packed(3, 3, 8), "float32[3, 3]", packed(3, 2), None, "float32[3]"),
            K=40,
            N=3,
            block_size=16,
        ),
        contrib("MatMulNBits", "float32[S, 32]", packed(3, 2, 8), "float32[6]", "float32[6]", K=32, N=3, block_size=16),
        contrib("MatMulIntegerToFloat", "uint8[M, K]", "int8[K, 4]", np.float32(0.5), GAINS, np.uint8(1), None, GAINS),
        contrib("DynamicQuantizeMatMul", "float32[M, 5]", "int8[5, 4]", GAINS, "int8[4]", GAINS),
        contrib("RotaryEmbedding", "float32[B, S, 8]", "int64[B, S]", "float32[9, 2]", "float32[9, 2]"),
        contrib("RotaryEmbedding", "float32[B, 2, S, 4]", "int64[1]", "float32[9, 2]", "float32[9, 2]", interleaved=1),
        contrib("QuantizeLinear", HIDDEN, np.float32(0.01), np.uint16(300)),
        contrib("DequantizeLinear", "int16[B, 4]", GAINS),
    ],
    ids=lambda model: model.graph.name,
)
def test_contrib_ops(model):
    assert_agrees_with_runtime(model, sizes=(1, 2, 3), tolerance=1e-3, runs=5)


@pytest.mark.parametrize(
    ("steps", "room", "lasts", "total"),
    [(3, 0, [2, 2], 3), (3, 0, [2, 1], 3), (1, 4, [4, 2], 5), (1, 8, [4, 2], 5), (2, 3, [4], 5)],
    ids=["prompt", "padded prompt", "token", "spare room", "chunk"],
)
@pytest.mark.parametrize("fused", [False, True])
def test_group_query_attention(steps, room, lasts, total, fused):
    batch, attributes = len(lasts), {"num_heads": 4, "kv_num_heads": 2}
    new = [f"float32[{batch}, {steps}, {features}]" for features in (64, 32, 32)]
    if fused:
        new = [f"float32[{batch}, {steps}, 128]", None, None]
        attributes |= {"do_rotary": 1, "local_window_size": 2, "softcap": 3.0}
    past, tables = [f"float32[{batch}, 2, {room}, 16]"] * 2, ["float32[9, 8]"] * 2 * fused
    model = contrib(
        "GroupQueryAttention", *new, *past, np.int32(lasts), np.int32(total), *tables, outputs=3, **attributes
    )
    assert_agrees_with_runtime(model, tolerance=1e-3)


def test_a_variant_without_a_rule_is_unknown_and_not_an_error():
    model = contrib("CausalConvWithState", "float32[B, 2, H, W]", "float32[2, 1, 3, 3]", ndim=2, outputs=2)
    (warning,) = symshape.infer(model).warnings
    assert "com.microsoft.CausalConvWithState over several axes" in warning
