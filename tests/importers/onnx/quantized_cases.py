"""Cases for the many forms in which onnxruntime's own ops take quantised weights."""

import ml_dtypes
import numpy as np

from tests.importers.onnx.layer_cases import codes, ms
from tests.importers.onnx.microsoft_cases import f, i, u


def scales(*shape, dtype=np.float32):
    return np.random.default_rng(len(shape)).uniform(0.005, 0.03, shape).astype(dtype)


MATRIX = {"K": 40, "N": 3, "block_size": 16}
WEIGHT = (codes(3, 3, 8), scales(3, 3))
ROWS = f("S, 40")
TIMES_WEIGHT = "com.microsoft.MatMulNBits <K = 40, N = 3, block_size = 16>"
GROUPS = np.arange(40, dtype=np.int32) // 16

PRODUCTS = [
    ms("QuantizeLinear", f("2, W"), f("V"), u("Z")),
    ms("DequantizeLinear", u("W, 2"), f("V"), u("Z"), axis=0),
    ms("MatMulIntegerToFloat", u("M, 2"), u("2, N"), f(), f(), u("Z")).at(1, 2),
    ms("MatMulIntegerToFloat", u("2, 2"), u("2, N"), f(), f(), None, u("Z, V")).at(1, 2),
    ms("MatMulIntegerToFloat", u("2, 2"), u("B, 2, N"), f(), f("N"), None, u("V")).at(1, 2),
    ms("MatMulIntegerToFloat", u("2"), u("B, 2, N"), f(), f("B, 1, N"), None, u("B, 1, N")),
    ms("MatMulIntegerToFloat", u("M, 2"), u("2"), f(), f(), None, None, f("V")).at(1, 2),
    ms("DynamicQuantizeMatMul", f("2"), u("2"), f(), None, f("V")),
    ms("MatMulNBits", f("2, 24"), u("A, B, C"), f("3, 2"), K=24, N=3, block_size=16).at(0, 2, 3),
    ms("MatMulNBits", ROWS, u("A, 3, 8"), f("A, 3"), None, None, f("3"), **MATRIX),
    ms("MatMulNBits", ROWS, codes(0, 3, 8), scales(0), **MATRIX),
    ms("MatMulNBits", f("2, 40"), codes(3, 3, 8), f("A, B"), **MATRIX).at(1, 3, 9),
    ms("MatMulNBits", ROWS, *WEIGHT, f("9"), i("G"), **MATRIX).at(0, 1, 40, 41, 48),
    # With g_idx, onnxruntime ignores zero points that are packed.
    ms("MatMulNBits", ROWS, *WEIGHT, u("3, 2"), GROUPS, **MATRIX).like(f"out0 = {TIMES_WEIGHT} (in0, in1, in2, in3)"),
    ms("MatMulBnb4", f("S, 5"), u("A"), f("B"), K=5, N=7, block_size=16, quant_type=0).at(0, 3, 18),
    ms("MatMulBnb4", f("S, 64"), codes(2048), scales(128), K=64, N=64, block_size=32, quant_type=1),
    ms("MatMulNBitsQkv", ROWS, ROWS, f("40"), *WEIGHT, f("3"), *WEIGHT, None, *WEIGHT, K=40, Nq=3, Nkv=3,
       block_size=16, outputs=4).like(f"""
        out3 = Add (in0, in1) a = SimplifiedLayerNormalization <epsilon = 1e-6> (out3, in2)
        out0 = {TIMES_WEIGHT} (a, in3, in4, "", "", in5) out1 = {TIMES_WEIGHT} (a, in6, in7)
        out2 = {TIMES_WEIGHT} (a, in9, in10)"""),
    ms("MatMulNBitsMlp", ROWS, None, None, *WEIGHT, None, *WEIGHT, f("3"), activation="silu", **MATRIX).like(f"""
        a = {TIMES_WEIGHT} (in0, in3, in4) b = {TIMES_WEIGHT} (in0, in6, in7, "", "", in8)
        c = Sigmoid (a) d = Mul (a, c) out0 = Mul (d, b)"""),
    ms("MatMulNBitsQLoRA", ROWS, *WEIGHT, u("R, 2, 32"), f("2, 2"), u("3, A, 32"), f("3, 1"), **MATRIX).like(f"""
        a = com.microsoft.MatMulNBits <K = 40, N = 2, bits = 8, block_size = 32> (in0, in3, in4)
        b = com.microsoft.MatMulNBits <K = 2, N = 3, bits = 8, block_size = 32> (a, in5, in6)
        c = {TIMES_WEIGHT} (in0, in1, in2) out0 = Add (b, c)""").at(0, 1, 2),
]  # fmt: skip


def lstm(sides, batch, lengths=None, outputs=3, **attributes):
    weights = (codes(sides, 3, 8), codes(sides, 2, 8), f(f"{sides}, 16"))
    states = (f(f"{sides}, {batch}, 2"),) * 2
    grids = (scales(sides), codes(sides), scales(sides, 8), np.full((sides, 8), 128, np.uint8))
    operands = (f(f"S, {batch}, 3"), *weights, lengths, *states, f(f"{sides}, 6"), *grids)
    return ms("DynamicQuantizeLSTM", *operands, hidden_size=2, outputs=outputs, **attributes)


# onnxruntime crashes on an empty batch, and leaves the cell state undefined where there is no step.
RECURRENT = [
    lstm(1, "B", direction="reverse", clip=0.5, input_forget=1).at(1, 2, 3),
    lstm(2, 3, np.int32([2, 0, 3]), direction="bidirectional").at(2, 3, 5),
    lstm(2, 2, outputs=2, direction="bidirectional", activations=["HardSigmoid", "LeakyRelu", "Tanh"] * 2,
         activation_alpha=[0.1, 0.2, 0.3, 0.4], activation_beta=[0.4, 0.6]),
    ms("DynamicQuantizeLSTM", f("2, 1, 3"), codes(1, 3, 8), codes(1, 2, 8), *[None] * 5, f("A"), codes(1), f("1, C"),
       codes(1), hidden_size=2).at(1, 2, 8),
]  # fmt: skip


def experts(bits, scale_shape, more=(), *, size=32, dtype="float32", scale_dtype=None, **attributes):
    """`more` lists the inputs from the zero points on."""
    operands = [f"{dtype}[S, {size}]", f"{dtype}[S, 3]"]
    for rows in (2 * size, size):
        operands += [codes(3, rows, size * bits // 8), scales(3, rows, *scale_shape, dtype=scale_dtype or dtype), None]
    gating = {"k": 2, "activation_type": "swiglu", "swiglu_fusion": 1}
    return ms("QMoE", *operands, None, None, None, *more, expert_weight_bits=bits, **gating, **attributes).at(0, 1, 3)


ROUTER_WEIGHTS = (None, None, None, f("S, 3"))
GLOBAL_SCALES = (*[None] * 4, *[np.float32([0.5, 1, 2])] * 2)
"""onnxruntime rounds their products with the blocks' scales to 16 bits, which leaves these exact."""

EXPERTS = [
    ms("MoE", f("2, 2"), f("2, 3"), f("3, A, B"), None, f("3, 2, 4")).at(1, 2, 4, 8),
    ms("MoE", f("S, 4"), f("S, 3"), f("3, 5, 4"), None, f("3, 4, 5"), k=2, use_sparse_mixer=1),
    experts(4, (), (codes(3, 32), codes(3, 16))),
    experts(2, (2,), (codes(3, 64, 1), codes(3, 32, 1)), block_size=16),
    experts(4, (3,), (codes(3, 80, 2), codes(3, 40, 2)), size=40, block_size=16),
    experts(4, (), block_size=16),
    experts(4, (), ROUTER_WEIGHTS),
    experts(4, (), ROUTER_WEIGHTS, normalize_routing_weights=1),
    experts(3, (1,), dtype="float16", block_size=32, weights_prepacked=0),
    experts(4, (2,), size=128, block_size=64, weights_prepacked=1),
    experts(2, (2,), size=128, block_size=64, weights_prepacked=1, normalize_routing_weights=1),
    experts(4, (1,), ROUTER_WEIGHTS, scale_dtype=ml_dtypes.float8_e8m0fnu, quant_type="fp4", weights_prepacked=1,
            normalize_routing_weights=1),
    experts(4, (2,), GLOBAL_SCALES, scale_dtype=ml_dtypes.float8_e4m3fn, quant_type="nvfp4",
            weights_prepacked=1),
]  # fmt: skip

LAYERS = [*PRODUCTS, *RECURRENT, *EXPERTS]
