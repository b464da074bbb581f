"""Cases for onnxruntime's own ops."""

import ml_dtypes
import numpy as np

from tests.importers.onnx.layer_cases import codes, ms, old


def f(shape=""):
    return f"float32[{shape}]"


def i(shape=""):
    return f"int32[{shape}]"


def u(shape=""):
    return f"uint8[{shape}]"


X = f("B, S, 8")
VECTOR = f("8")
IMAGE = f("N, H, W, 4")
SCALE = np.float32(0.0371)
ZERO = np.uint8(120)
GRID = (SCALE, ZERO)
OTHER_GRID = (np.float32(0.0613), np.uint8(90))
HEADS = {"num_heads": 2}
PAST = (f("B, 2, P, 4"),) * 2
PROJECTION = (f("8, 24"), f("24"))
EMBEDDINGS = (f("3, 8"), f("2, 8"), f("3, 8"), VECTOR, VECTOR)
TABLES = (f("3, 2"), f("3, 2"))
EXPERTS = (f("S, 4"), f("T, 3"))
ONE_TOKEN = (f("B, 1, 8"),) * 3
OFFSETS = np.int32([0, 1, 3])
N_GRAMS = {"max_ngram_size": 3, "n_head_per_ngram": 1, "pad_id": 0}
GROUP_NORM = "GroupNormalization <num_groups = 2>"
TO_PLANES = "Transpose <perm = [0, 3, 1, 2]>"
TO_PIXELS = "Transpose <perm = [0, 2, 3, 1]>"
BIASED_SOFTMAX = "a = Add (in0, in1) out0 = Softmax (a)"


def group_query(steps, room, lasts, total, *more, new=None, outputs=3, **attributes):
    batch = len(lasts)
    keys = (f(f"{batch}, {steps if new is None else new}, 16"),) * 2
    past = (None if room is None else f(f"{batch}, 1, {room}, 16"),) * 2
    operands = f(f"{batch}, {steps}, 32"), *keys, *past, np.int32(lasts), np.int32(total), *more
    return ms("GroupQueryAttention", *operands, outputs=outputs, num_heads=2, kv_num_heads=1, **attributes)


FUSED = [
    ms("BiasGelu", f("B, W"), f("V")).at(1, 2),
    ms("ScaledSiLU", X, alpha=0.5),
    ms("ScaledSiLU", X, f()),
    ms("GatedAdd", X, f("B, T, 8"), f("B, S, 1")),
    ms("TransposeMatMul", f("K, M"), f("K, N"), transA=1),
    ms("FusedGemm", f("M, 3"), f("N, 3"), f("N"), transB=1, alpha=2.0, activation="LeakyRelu", activation_alpha=0.2),
    ms("FusedGemm", f("M, 3"), f("3, 2"), activation="ScaledTanh", activation_alpha=0.2, activation_beta=2.0),
    ms("FusedGemm", f("M, 3"), f("3, 2"), activation="Celu", activation_alpha=0.5),
    ms("FusedConv", f("N, 2, H, 3"), f("3, 2, 2, 2"), f("3"), activation="Clip", activation_params=[-0.5, 1.0]),
    ms("FusedConv", f("N, 2, 3, 3"), f("2, 2, 1, 1"), None, f("M, 2, 3, 3"), activation="Relu").at(1, 2),
    ms("NhwcMaxPool", u("N, H, W, 3"), kernel_shape=[2, 2], strides=[2, 1]).at(2, 3, 5),
    ms("UnfoldTensor", f("B, S, 2"), dim=1, size=2, step=2).at(1, 2, 5),
    ms("UnfoldTensor", f("B, S"), size=3).at(1, 3, 5),
    ms("DynamicTimeWarping", f("1, M, N")).at(1, 3)._replace(depends_on_data=True),
    ms("GatherND", f("3, S"), "int64[N, 1]"),
    ms("GridSample", f("N, 2, 3, 3"), f("M, H, 2, 2"), mode="bilinear").at(1, 2),
    ms("Trilu", f("M, N"), upper=0),
    ms("ExpandDims", f("M, N"), np.int32(-1)),
    ms("CDist", f("M, K"), f("N, W"), metric="euclidean"),
    ms("Inverse", f("B, N, N")),
    ms("MurmurHash3", i("B, S")),
    ms("MurmurHash3", "object[B]", positive=0),
    ms("Tokenizer", "object[2, 3]", mark=1, mincharnum=1, pad_value="#", tokenexp=".")._replace(depends_on_data=True),
    old(21, "MemcpyFromHost", X).like("out0 = Identity (in0)"),
    old(21, "MemcpyToHost", X).like("out0 = Identity (in0)"),
    ms("FusedMatMulActivation", X, f("N, 8"), transB=1, activation="Softmax", activation_axis=1).like("""
        a = Transpose (in1) b = MatMul (in0, a) out0 = Softmax <axis = 1> (b)""").at(1, 2),
    ms("BiasSoftmax", f("B, 2, S"), f("B, 1, S"), axis=2, is_inner_broadcast=1).like(BIASED_SOFTMAX).at(1, 2, 3),
    ms("BiasSoftmax", f("B, 2, S"), f("2, S"), axis=2, is_inner_broadcast=0).like(BIASED_SOFTMAX).at(1, 2, 3),
    ms("BiasDropout", X, VECTOR, X, outputs=2).like("a = Add (in0, in1) b, out1 = Dropout (a) out0 = Add (b, in2)"),
    ms("BiasDropout", X, X).like("out0 = Add (in0, in1)"),
    ms("SwiGLU", X, X).like("a = Sigmoid (in0) b = Mul (in0, a) out0 = Mul (b, in1)"),
    ms("SwiGLU", X, limit=0.5, activation_alpha=0.5, activation_beta=0.5).like("""
        half = Constant <value_float = 0.5> () low = Neg (half) a, b = Split <axis = 2, num_outputs = 2> (in0)
        gate = Min (a, half) c = Clip (b, low, half) d = Add (c, half) e = Mul (gate, half) f = Sigmoid (e)
        g = Mul (gate, f) out0 = Mul (g, d)"""),
    ms("GemmFastGelu", X, f("8, 3"), f("3")).like("""
        a = MatMul (in0, in1) b = Add (a, in2) out0 = Gelu <approximate = "tanh"> (b)"""),
    ms("GemmFloat8", f("M, K"), f("N, 2"), transB=1).like("out0 = Gemm <transB = 1> (in0, in1)").at(1, 2),
    ms("BiasAdd", X, VECTOR, X).like("out0 = Sum (in0, in1, in2)"),
    ms("BiasSplitGelu", X, VECTOR).like("""
        a = Add (in0, in1) b, c = Split <axis = 2, num_outputs = 2> (a) d = Gelu (c) out0 = Mul (b, d)"""),
    ms("NhwcConv", IMAGE, f("3, 2, 2, 4"), f("3")).like(f"""
        a = {TO_PLANES} (in0) b = {TO_PLANES} (in1) c = Conv (a, b, in2) out0 = {TO_PIXELS} (c)"""),
    ms("NhwcFusedConv", IMAGE, f("3, 4, 2, 2"), activation="Tanh").like(f"""
        a = {TO_PLANES} (in0) b = Conv (a, in1) c = Tanh (b) out0 = {TO_PIXELS} (c)"""),
]  # fmt: skip

NORMALIZATIONS = [
    old(21, "SimplifiedLayerNormalization", X, f("S, 8"), axis=1, outputs=2).at(1, 2),
    ms("SkipLayerNormalization", X, f("1, T, 8"), f("H"), outputs=4).at(1, 8),
    old(21, "SimplifiedLayerNormalization", "float64[B, S, H]", "float64[H]", axis=1, outputs=2),
    ms("SkipLayerNormalization", X, f("C, S, 8"), VECTOR).at(1, 2, 3),
    ms("SkipLayerNormalization", f("S, H"), f("S, H"), f("H")),
    ms("SkipSimplifiedLayerNormalization", X, f("T, 8"), VECTOR, VECTOR, outputs=4),
    ms("GatedRMSNorm", f("B, W"), f("2"), f("B, W")).at(1, 2, 4),
    ms("GatedRMSNorm", X, f("4"), X, activation="sigmoid"),
    ms("BranchwiseRMSNorm", X, VECTOR, num_branches=2),
    ms("BranchwiseRMSNorm", f("B, C, 4"), f("4")).at(1, 2),
    ms("EngramGate", *[f("B, S, 2, 4")] * 2, f("B, T, 4"), *[f("2, 4")] * 3, outputs=2),
    ms("EmbedLayerNormalization", i("B, S"), i("B, S"), *EMBEDDINGS, i("B, T"), outputs=3).at(1, 2, 3),
    ms("EmbedLayerNormalization", i("B, S"), None, *[f("3, 8")] * 2, None, VECTOR, VECTOR, None, i("C, S"), outputs=2),
    ms("QEmbedLayerNormalization", i("B, S"), i("B, S"), *[codes(3, 8)] * 3, codes(8), codes(8), i("B, S"),
       *[SCALE] * 5, *[ZERO] * 5, outputs=2).at(1, 3, 4),
    ms("GroupNorm", IMAGE, f("4"), f("4"), groups=2, activation=1).like(f"""
        a = {TO_PLANES} (in0) b = {GROUP_NORM} (a, in1, in2) c = Sigmoid (b) d = Mul (b, c) out0 = {TO_PIXELS} (d)
    """).at(2, 3),
    ms("SkipGroupNorm", IMAGE, f("4"), f("4"), f("N, 4"), f("4"), groups=2, activation=0, outputs=2).like(f"""
        axes = Constant <value_ints = [1, 2]> () skip = Unsqueeze (in3, axes) out1 = Sum (in0, skip, in4)
        a = {TO_PLANES} (out1) b = {GROUP_NORM} (a, in1, in2) out0 = {TO_PIXELS} (b)""").at(2, 3),
    ms("HyperConnectionPreMix", X, f("B, T, 2"), num_branches=2, reduction_scale=0.5),
    ms("HyperConnectionPreMix", f("B, 2, 4"), f("B, 2, 4")),
    ms("HyperConnectionPostMix", X, f("B, S, 4"), f("B, S, 2, 1"), f("B, S, 2, 2"), num_branches=2),
]  # fmt: skip

QUANTIZED = [
    ms("QLinearAdd", u("B, S"), *GRID, u("T"), *OTHER_GRID, *OTHER_GRID).at(1, 2, 3),
    ms("QLinearMul", u("B, S"), *GRID, u("S"), *OTHER_GRID, np.float32(0.31), ZERO),
    ms("QLinearSigmoid", u("B, S"), *GRID, np.float32(1 / 256), np.uint8(0)),
    ms("QLinearLeakyRelu", "int8[B, S]", SCALE, None, np.float32(0.0613), None, alpha=0.2),
    ms("QLinearSoftmax", u("B, S, 2"), *GRID, np.float32(1 / 256), np.uint8(0), opset=12, axis=1),
    ms("QLinearSoftmax", u("B, S, 2"), *GRID, np.float32(1 / 256), np.uint8(0), opset=13, axis=1),
    ms("QLinearWhere", "bool[B, 1]", u("B, S"), *GRID, u("S"), *OTHER_GRID, *GRID),
    ms("QLinearConcat", *GRID, u("B, S"), *GRID, u("C, T"), *OTHER_GRID, axis=-1).at(1, 2),
    ms("QLinearAveragePool", u("N, H, W, 2"), *GRID, *OTHER_GRID, kernel_shape=[2, 2], channels_last=1).at(2, 3),
    ms("QLinearGlobalAveragePool", u("N, 2, H, W"), *GRID, *OTHER_GRID).at(1, 3),
    ms("QLinearConv", u("N, H, 3, 2"), *GRID, codes(3, 2, 2, 2), *GRID, np.float32(0.3), ZERO, channels_last=1),
    ms("QGemm", u("3, M"), *GRID, codes(2, 3), np.float32([0.1, 0.2]), codes(2), i("N"), transA=1, transB=1, alpha=0.5),
    ms("QGemm", u("M, 3"), *GRID, codes(3, 2), *GRID, None, np.float32(0.3), ZERO),
    ms("QLinearReduceMean", u("B, S"), *GRID, *OTHER_GRID, axes=[1], keepdims=0).like("""
        a = DequantizeLinear (in0, in1, in2) axes = Constant <value_ints = [1]> ()
        b = ReduceMean <keepdims = 0> (a, axes) out0 = QuantizeLinear (b, in3, in4)""").at(1, 3),
    ms("MatMulIntegerToFloat", u("K"), codes(3), f("1"), f("1")).at(2, 3),
    ms("MatMulInteger16", "int16[M, K]", codes(2, 3, dtype=np.int16)).at(1, 2),
    ms("MatMulNBits", f("S, K"), codes(3, 1, 8), f("3"), None, np.zeros(16, np.int32), K=16, N=3,
       block_size=16).at(2, 16),
    ms("MatMulBnb4", f("S, K"), codes(24), f("3"), K=16, N=3, block_size=16, quant_type=1).at(2, 16),
    ms("DynamicQuantizeLSTM", f("S, B, 3"), codes(1, 3, 8), codes(1, 2, 8), *[None] * 5,
       *[np.float32([0.001]), np.uint8([128])] * 2, hidden_size=2, outputs=3).at(1, 2),
    ms("GatherBlockQuantized", codes(2, 24), "int64[B, S]", f("2, 3"), codes(2, 2), block_size=16),
    ms("GatherBlockQuantized", codes(3, 32), i("S"), f("3, 2"), block_size=16, bits=8),
    ms("GatherBlockQuantized", codes(32, 3, dtype=ml_dtypes.int4), i("B, S"), f("2, 3"), block_size=16,
       gather_axis=1, quantize_axis=0),
    ms("GatherBlockQuantized", np.eye(3, 4, dtype=ml_dtypes.float8_e4m3fn), i("S"), f("1, 1"), block_size=0),
]  # fmt: skip

ATTENTION = [
    ms("Attention", X, *PROJECTION, i("M"), **HEADS).at(1, 2, 5),
    ms("Attention", X, *PROJECTION, i("C, T"), **HEADS, mask_filter_value=-3.0).at(1, 2, 3),
    ms("Attention", X, f("8, 22"), None, i("B, S, S"), None, f("1, 2, S, T"), **HEADS, qkv_hidden_sizes=[8, 8, 6],
       mask_filter_value=-3.0),
    ms("Attention", X, *PROJECTION, None, f("2, C, 2, P, 4"), **HEADS, unidirectional=1, scale=0.1, outputs=2).at(1, 2),
    ms("QAttention", u("B, S, 8"), codes(8, 24), f("24"), np.float32(0.002), SCALE, None, ZERO, ZERO,
       **HEADS).at(1, 3),
    ms("MultiHeadAttention", X, f("B, T, 8"), f("B, T, 6"), f("22"), i("B, M"), **HEADS, mask_filter_value=-3.0),
    ms("MultiHeadAttention", X, *PAST, f("24"), **HEADS, outputs=3).at(1, 2),
    ms("MultiHeadAttention", X, *[f("B, T, 8")] * 2, **HEADS, unidirectional=1).at(1, 2, 4),
    ms("MultiHeadAttention", X, X, X, None, None, f("B, 1, S, T"), *PAST, **HEADS, unidirectional=1,
       outputs=3).at(1, 2),
    ms("MultiHeadAttention", *ONE_TOKEN, None, None, None, *PAST, np.int32([1]), **HEADS, outputs=3).at(2, 3),
    ms("MultiHeadAttention", f("B, S, 2, 3, 4"), **HEADS).like("""
        a = Transpose <perm = [3, 0, 2, 1, 4]> (in0) first = Constant <value_int = 0> ()
        second = Constant <value_int = 1> () third = Constant <value_int = 2> () half = Constant <value_float = 0.5> ()
        q = Gather (a, first) k = Gather (a, second) v = Gather (a, third)
        b = Einsum <equation = "bhsd,bhtd,->bhst"> (q, k, half) c = Softmax (b)
        d = Einsum <equation = "bhst,bhtd->bshd"> (c, v) shape = Constant <value_ints = [0, 0, 8]> ()
        out0 = Reshape (d, shape)""").at(1, 2),
    ms("DecoderMaskedMultiHeadAttention", X, *PAST, **HEADS).at(1, 2),
    ms("DecoderMaskedMultiHeadAttention", *ONE_TOKEN, None, None, *PAST, np.int32([1]), **HEADS,
       past_present_share_buffer=1, outputs=3).at(2, 3),
    group_query(3, None, [2, 1], 3),
    group_query(2, 4, [3], 4, new=0),
    group_query(2, 3, [4], 5, causal=0),
    group_query(2, 3, [4], 5, smooth_softmax=1),
    group_query(1, 5, [4, 2], 5, None, None, None, f("C, 2, 1, T"), f("2"), softcap=2.0).at(1, 2, 5),
    group_query(2, 3, [4], 5, f("R, 8"), f("R, 8"), "int64[1, 2]", do_rotary=1, rotary_interleaved=1).at(4, 5),
    group_query(2, 0, [1, 1], 2, f("3, 8"), f("3, 8"), np.int64([[1, 0], [0, 2]]), do_rotary=1),
    group_query(2, 6, [4], 5, outputs=4, qk_output=1),
    group_query(1, 4, [8], 9, sliding_window_cache=1, local_window_size=4),
    ms("RotaryEmbedding", X, "int64[C, T]", *TABLES, scale=2.0).at(1, 2, 4),
    ms("RotaryEmbedding", X, "int64[B, S]", *TABLES, is_packed_batching=1).at(1, 4),
    ms("RotaryEmbedding", X, np.int64([1]), *[f("4, W")] * 2, **HEADS, rotary_embedding_dim=2).at(1, 2, 4),
    ms("MRotaryEmbedding", X, "int64[3, B, T]", *[f("3, 4")] * 2, num_heads=1, mrope_section=[2, 1, 1]).at(1, 2, 4),
    ms("MRotaryEmbedding", X, "int64[3, B, S]", *[f("3, 4")] * 2, num_heads=1, mrope_section=[2, 1, 1], mrope_layout=1),
]  # fmt: skip

STATEFUL = [
    ms("LinearAttention", X, f("B, S, 4"), f("B, S, 3"), None, *[f("B, S, 1")] * 2, q_num_heads=2, kv_num_heads=1,
       outputs=2).at(1, 2),
    ms("LinearAttention", *[f("B, S, 4")] * 2, f("B, T, 6"), f("B, 2, 4, 3"), q_num_heads=1, kv_num_heads=2,
       update_rule="linear", outputs=2).at(1, 2),
    ms("LinearAttentionGate", X, VECTOR, VECTOR, f("B, T, 8"), outputs=2),
    ms("CausalConvWithState", f("B, 2, S"), f("2, 1, 3"), f("2"), f("B, 2, P"), activation="silu", outputs=2),
    ms("CausalConvWithState", f("B, S, 2, 2"), f("4, 1, 2"), None, f("B, 2, 2, 2"), channels_last=1, dilation=2,
       outputs=2),
    ms("VarlenCausalConvWithState", f("3, C"), f("2, 1, 3"), OFFSETS, None, f("B, 2, 2"), outputs=2),
    ms("GatedDeltaNet", *[f("B, S, 1, 4")] * 2, f("B, S, 2, 3"), None, *[f("B, S, 2")] * 2, outputs=2).at(1, 2),
    ms("GatedDeltaNet", f("3, 14"), None, None, OFFSETS, *[f("3, 2")] * 2, f("B, 2, 3, 4"), outputs=2).at(1, 2),
    ms("NGramHashMapping", i("B, S"), i("M"), np.int32([5, 7]), i("B, 2"), **N_GRAMS, outputs=2),
    ms("VarlenNGramHashMapping", i("3"), i("M"), np.int32([5, 7]), OFFSETS, **N_GRAMS, outputs=2),
    ms("MoE", *EXPERTS, f("3, 5, 4"), f("3, 5"), f("3, 4, 5"), f("3, 4"), k=2, activation_type="gelu"),
    ms("MoE", f("2, 3, 4"), f("6, 3"), f("3, 4, 5"), None, f("3, 5, 4"), k=2, normalize_routing_weights=1),
    ms("MoE", *EXPERTS, f("3, 10, 4"), None, f("3, 4, 5"), activation_type="swiglu", swiglu_fusion=1,
       swiglu_limit=1.5, activation_alpha=1.7, activation_beta=1.0),
    ms("QMoE", f("S, 32"), f("T, 3"), codes(3, 64, 16), np.full((3, 64), SCALE), None, codes(3, 32, 16), f("3, 32"),
       k=2, activation_type="swiglu", swiglu_fusion=1).at(1, 2),
    ms("QMoE", f("S, 32"), f("S, 3"), codes(3, 64, 32), f("3, 64, 2"), None, codes(3, 32, 32), f("3, 32, 2"),
       expert_weight_bits=8, block_size=16, activation_type="swiglu", swiglu_fusion=1).at(1, 2),
]  # fmt: skip

LAYERS = [*FUSED, *NORMALIZATIONS, *QUANTIZED, *ATTENTION, *STATEFUL]
