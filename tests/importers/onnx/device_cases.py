"""onnxruntime's ops that no small case can run on a CPU, each with the shapes that its schema gives the outputs."""

import numpy as np

from tests.importers.onnx.microsoft_cases import HEADS, SCALE, VECTOR, X, f, i, ms, u

TOKENS = f("T, 8")
PACKING = (i("B, S"), i("B + 1"))
GROUPS = {"num_heads": 2, "kv_num_heads": 1}
PAGES = (f("N, 16, 1, 4"),) * 2
PAGED = (TOKENS, f("T, 4"), f("T, 4"), *PAGES, i("B + 1"), i("B"), i("B, M"))
CACHED = (X, f("B, S, 4"), f("B, S, 4"), *[f("B, 1, 32, 4")] * 2)
CACHES = ["B, S, 8", "B, 1, 32, 4", "B, 1, 32, 4"]
ORDERED = "int8[B, S, 8]"
WINDOW = {"num_heads": 2, "window": 2}

SHAPES = [
    (ms("RemovePadding", X, i("B"), outputs=4), ["tokens, 8", "B, S", "B + 1", "1"]),
    (ms("RestorePadding", TOKENS, i("B, S")), ["B, S, 8"]),
    (ms("PackedAttention", TOKENS, f("8, 22"), f("22"), *PACKING, **HEADS, qkv_hidden_sizes=[8, 8, 6]), ["T, 6"]),
    (ms("PackedMultiHeadAttention", TOKENS, TOKENS, f("T, 6"), None, *PACKING, **HEADS), ["T, 6"]),
    (ms("PackedMultiHeadAttention", f("T, 2, 3, 4"), None, None, None, *PACKING, **HEADS), ["T, 8"]),
    (ms("PagedAttention", *PAGED, **GROUPS, outputs=3), ["T, 8", "N, 16, 1, 4", "N, 16, 1, 4"]),
    (ms("SparsePagedAttention", *PAGED, None, i("T, K"), i("T"), **GROUPS), ["T, 8"]),
    (ms("DynamicSparseAttention", *CACHED, None, None, i("T, K"), i("T"), i("B"), i("1"), **GROUPS, outputs=3), CACHES),
    (ms("DecoderMaskedSelfAttention", f("B, 1, 8"), f("8, 24"), f("24"), None, f("2, B, 2, M, 4"), None, i("1"),
        **HEADS, past_present_share_buffer=1, outputs=2), ["B, 1, 8", "2, B, 2, M, 4"]),
    (ms("LongformerAttention", f("B, 8, 8"), *[f("8, 24"), f("24"), f("B, 8")], f("8, 24"), f("24"), i("B, 8"),
        **WINDOW), ["B, 8, 8"]),
    (ms("RelativePositionBias", f("32, 2"), np.int64(5), np.int64(5), max_distance=8), ["1, 2, 5, 5"]),
    (ms("GatedRelativePositionBias", X, VECTOR, f("1, 2, S, S"), f("4, 2"), f("2"), f("1, 2, 1, 1"), **HEADS),
     ["B, 2, S, S"]),
    (ms("HyperConnectionLowRankMix", X, VECTOR, f("8, 3"), f("3, 8"), f("8, 2"), num_branches=2, outputs=3),
     ["B, S, 4", "B, S, 2", "B, S, 8"]),
    (ms("MatMulBlockQuantizedFp4Weight", X, u("N, 4"), u("N, 1"), SCALE), ["B, S, N"]),
    (ms("MatMulBlockQuantizedFp8Weight", X, "float8_e4m3fn[N, 8]", f("N, 1"), None, f("N")), ["B, S, N"]),
    (ms("QOrderedGelu", ORDERED, SCALE, SCALE), ["B, S, 8"]),
    (ms("QOrderedLayerNormalization", ORDERED, SCALE, VECTOR, VECTOR, SCALE), ["B, S, 8"]),
    (ms("QOrderedMatMul", ORDERED, SCALE, "int8[8, N]", SCALE, SCALE), ["B, S, N"]),
    (ms("QOrderedAttention", ORDERED, *[SCALE] * 4, *["int8[8, 6]"] * 3, **HEADS), ["B, S, 6"]),
    (ms("QOrderedLongformerAttention", "int8[B, 8, 8]", SCALE, "int8[8, 24]", *[SCALE] * 4, f("B, 8"), *[SCALE] * 4,
        i("B, 8"), **WINDOW), ["B, 8, 8"]),
    *((ms(name, i("B, S"), np.int32([20])), ["B, 20"]) for name in ("GreedySearch", "Sampling")),
    *((ms(name, i("B, S"), np.int32([20]), None, np.int32([4]), np.int32([2]), outputs=2), ["B, 2, 20", "B, 2"])
      for name in ("BeamSearch", "WhisperBeamSearch")),
]  # fmt: skip
