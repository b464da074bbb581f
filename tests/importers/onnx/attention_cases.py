"""Cases for the corners and variants of onnxruntime's attention ops and stateful ops."""

import numpy as np
from onnx import TensorProto

from tests.importers.onnx.layer_cases import codes, ms
from tests.importers.onnx.microsoft_cases import HEADS, ONE_TOKEN, PAST, PROJECTION, SCALE, X, f, group_query, i, u


def none(count):
    return [None] * count


def with_scores(op_type, *operands, outputs=4, **attributes):
    """onnxruntime does not infer the scores' dtype."""
    given = ms(op_type, *operands, outputs=outputs, **HEADS, mask_filter_value=-3.0, **attributes)
    given.model.graph.output[-1].type.tensor_type.elem_type = TensorProto.FLOAT
    return given


def cached(past, lasts, total, *more, steps="S", width=16, outputs=3, **attributes):
    """A GroupQueryAttention of two heads on one head of keys."""
    keys = [f(f"{len(lasts)}, {steps}, {width}")] * 2
    operands = f(f"{len(lasts)}, {steps}, 2*{width}"), *keys, past, past, np.int32(lasts), np.int32(total), *more
    return ms("GroupQueryAttention", *operands, outputs=outputs, num_heads=2, kv_num_heads=1, **attributes)


def quantized(kind, bits):
    return {"k_quant_type": kind, "v_quant_type": kind, "kv_cache_bit_width": bits}


def quantized_attention(*grids, **attributes):
    return ms("QAttention", u("1, 2, 8"), codes(8, 24), f("24"), *grids, **HEADS, **attributes)


ROOM = f("1, 1, P, 16")
TABLES = [f("9, 8")] * 2
SLIDING = {"sliding_window_cache": 1, "local_window_size": 2}
SHARED = {"past_present_share_buffer": 1}
BEAM_TOKEN = [f("4, 1, 8")] * 3
BEAM_PAST = [f("4, 2, P, 4")] * 2
BEAMS = np.int32([[[1, 0, 0], [1, 1, 0]], [[0, 1, 1], [1, 0, 0]]])

ROTARY = [
    ms("RotaryEmbedding", f("1, 2, D"), "int64[1, 2]", *[f("3, W")] * 2).at(0, 1, 2, 4, 6),
    ms("RotaryEmbedding", f("1, N, 0, D"), "int64[1, 0]", *[f("3, W")] * 2).at(0, 1, 3),
    ms("MRotaryEmbedding", f("1, 2, 2, D"), "int64[3, 1, 2]", *[f("3, W")] * 2, mrope_section=[1, 1, 0]).at(2, 4, 8),
    ms("GemmaRotaryEmbedding", f("B, S, 4"), *[f("B, 2, S, 4")] * 4, outputs=2).like("""
        axes = Constant <value_ints = [1]> () angles = Unsqueeze (in0, axes) cos = Cos (angles) sin = Sin (angles)
        a = Mul (in1, cos) b = Mul (in2, sin) out0 = Add (a, b) c = Mul (in3, cos) d = Mul (in4, sin) out1 = Add (c, d)
    """),
]  # fmt: skip

# Each sliding cache ends full, as onnxruntime leaves spare rows unwritten.
GROUP_QUERY = [
    cached(ROOM, [0], 3),
    group_query(2, 3, [0], 2, new=0),
    group_query(1, 3, [1], 1, new=0),
    group_query(3, None, [2], 3, local_window_size=0),
    group_query(3, None, [2], 3, softcap=-1.0),
    group_query(1, 6, [4], 3, f("R, 8"), f("Q, 8")).at(3, 4, 5, 6),
    group_query(1, 2, [2, 2], 3, None, None, "int64[C, T]"),
    group_query(1, 2, [2, 2], 3, *TABLES, np.int64([[0, 5], [2, 7]]), do_rotary=1),
    group_query(1, 2, [2], 3, *[f("4, 8, 2")] * 2, "int64[1, 1, 1]", do_rotary=1),
    cached("int8[1, 1, P, 16]", [2], 3, *TABLES, *none(3), f("M"), f(), do_rotary=1, **quantized("PER_TENSOR", 8)),
    cached("uint8[1, 1, P, 8]", [2], 3, *none(5), f("1, 1, 1, 16"), f("16"), **quantized("PER_CHANNEL", 4)),
    cached("int8[1, 1, 3, H]", [6], 7, *none(5), SCALE, SCALE, steps=2, width="H", **quantized("PER_TENSOR", 8),
           **SLIDING).at(8, 16),
    cached(ROOM, [8], 9, *TABLES, None, f("1, 2, S, 9"), f("2"), do_rotary=1, **SLIDING).at(0, 1, 2, 3, 5),
    cached(f("2, 1, P, 16"), [2, 6], 7, **SLIDING),
    cached(f("2, 1, P, 16"), [2, 2], 3, *none(3), f("1, 2, S, 3"), outputs=4, qk_output=1, softcap=2.0),
    cached(f("2, 1, P, 16"), [2, 2], 3, outputs=4, qk_output=2, smooth_softmax=1, local_window_size=2),
]  # fmt: skip

MULTI_HEAD = [
    ms("Attention", f("1, 2, 3"), f("3, N"), **HEADS).at(0, 3, 6),
    ms("Attention", X, *PROJECTION, **HEADS, **SHARED, outputs=2),
    quantized_attention(f("M"), f("N"), None, u("Z")).at(1, 2, 24),
    quantized_attention(np.float32(0.002), SCALE, do_rotary=1, **SHARED),
    ms("MultiHeadAttention", X, f("B, 2, 2, 4"), f("B, 2, 2, V"), **HEADS).at(1, 4),
    ms("MultiHeadAttention", *ONE_TOKEN[:2], f("B, 1, 6"), *none(3), PAST[0], f("B, 2, P, V"), **HEADS,
       outputs=3).at(1, 3, 4),
    with_scores("MultiHeadAttention", *[f("3, S, 8")] * 3, None, np.int32([[0], [1], [0]])),
    with_scores("MultiHeadAttention", X, X, X, None, i("B, S, S"), unidirectional=1),
    with_scores("MultiHeadAttention", X, *[f("B, L, 8")] * 2, *none(3), *PAST, np.int32([1])).at(1, 2, 3),
    with_scores("MultiHeadAttention", *ONE_TOKEN, None, i("B, T"), None, *PAST, np.int32(0)),
    with_scores("MultiHeadAttention", *[f("4, S, 8")] * 3, *none(3), *BEAM_PAST, np.int32([1]), BEAMS).at(1, 2, 3, 4),
    with_scores("DecoderMaskedMultiHeadAttention", *BEAM_TOKEN, i("4, T"), f("1, 2, 1, T"), *BEAM_PAST, np.int32([2]),
                np.int32([2]), BEAMS, f("24"), output_qk=1, **SHARED).at(2, 3, 4),
    with_scores("DecoderMaskedMultiHeadAttention", ONE_TOKEN[0], *PAST, i("B, P"), outputs=[0, 3], output_qk=1),
    ms("DecoderMaskedMultiHeadAttention", ONE_TOKEN[0], *[f("B, L, 8")] * 2, *none(7), f("24"), **HEADS).at(1, 3),
]  # fmt: skip

N_GRAMS = {"max_ngram_size": 3, "n_head_per_ngram": 2, "pad_id": 7}
HASHING = np.int32([2**31 - 1, -77777777, 1234567891]), np.int32([5, 7, 11, 13])
HEAD_OFFSETS = np.int32([0, 5, 12, 23])
OFFSETS = np.int32([0, 1, 3, 12])
COUNTS = np.int32([2, -1, 5])
CAPTURING = {"state_update_capacity": 3}
RAGGED = f("5, W"), None, None, np.int32([0, 0, 4, 5])

STATEFUL = [
    ms("VarlenCausalConvWithState", f("5, 2"), f("2, 1, K"), np.int32([0, 4, 5, 5]), f("2"), f("3, 2, H"), COUNTS,
       dilation=2, activation="silu", **CAPTURING, outputs=3).at(0, 1, 2, 3, 4),
    ms("VarlenCausalConvWithState", f("T, C"), f("C, 1, 2"), np.int32([0, 0, 1, 3]), None, f("3, C, 1"), outputs=2),
    ms("NGramHashMapping", i("B, S"), *HASHING, **N_GRAMS, outputs=2),
    ms("NGramHashMapping", i("B, S"), *HASHING, i("B, 2"), HEAD_OFFSETS, np.int32(1), i("B, S"), reset_on_eos=1,
       **N_GRAMS, outputs=2).at(0, 1, 9),
    ms("VarlenNGramHashMapping", i("T"), *HASHING, OFFSETS, *none(3), i("T"), **N_GRAMS, outputs=3).at(11, 12),
    ms("VarlenNGramHashMapping", i("12"), *HASHING, OFFSETS, i("B, 2"), HEAD_OFFSETS, np.int32(1), i("12"), i("3, 2"),
       COUNTS, reset_on_eos=1, **N_GRAMS, **CAPTURING, outputs=4),
    ms("GatedDeltaNet", *[f("B, S, 1, 3")] * 2, f("C, T, 2, 2"), update_rule="linear", outputs=3).at(1, 2),
    ms("GatedDeltaNet", *[f("T, 2, D")] * 2, f("T, 4, 2"), None, f("T, 4, D"), f("T, 4"), f("B, 4, 2, D"),
       beta_activation="sigmoid", qk_l2_norm=1, scale=0.3, outputs=2),
    ms("GatedDeltaNet", *RAGGED, *[f("5, 4")] * 2, f("3, 4, 2, 3"), f("4"), f("N"), COUNTS, gate_activation="softplus",
       qk_l2_norm=1, **CAPTURING, outputs=3).at(4, 8, 12, 14, 20),
    ms("GatedDeltaNet", *RAGGED, f("5, 4, 3"), None, f("3, 4, 2, 3"), f("4"), f("N"), COUNTS, np.int32([0]),
       update_rule="gated", gate_activation="kda", gate_lower_bound=-2.0, **CAPTURING, outputs=3).at(4, 12, 14),
]  # fmt: skip

LAYERS = [*ROTARY, *GROUP_QUERY, *MULTI_HEAD, *STATEFUL]

ROW_STARTS = np.int32([[0, 1, 3, 4, 6], [0, 1, 2, 5, 7]])
COLUMNS = np.int32([[0, 0, 1, 2, 0, 3, -1], [0, 1, 0, 1, 2, 1, 3]])
SPARSE = ms(
    "SparseAttention",
    *(f("B, S, 64"), *[f("B, S, 16")] * 2, *[f("B, 1, 9, 16")] * 2, ROW_STARTS, COLUMNS, i(), i("B"), *TABLES),
    num_heads=4,
    kv_num_heads=1,
    sparse_block_size=2,
    do_rotary=1,
    outputs=3,
)
"""onnxruntime runs it only with its past and its present bound to one buffer."""

INDEXING = *[f("4")] * 2, *[f("9, 2")] * 2
BLOCKS = {"policy_mode": "qsa", "compress_ratio": 2, "token_budget": 4}


def compressing(waiting, steps, past_length=None):
    tokens = f"2, {steps}"
    gates = f(f"{tokens}, 8"), f("3, 8"), f(f"{tokens}, 3"), f"int64[{tokens}]"
    operands = f(f"{tokens}, 12"), f(f"{tokens}, 8"), *INDEXING, None, f("2, 5, 4"), *gates, past_length
    windows = {"policy_mode": "csa", "compress_ratio": 3, "index_topk": 4}
    return ms("SparseAttentionIndexer", *operands, f(f"2, 2, {waiting}, 8"), **windows, outputs=3)


FOR_DEVICES = [
    ms("SparseAttentionIndexer", f("2, 3, 12"), None, *INDEXING, "int64[2, 8]", f("2, 5, 4"), **BLOCKS, outputs=2),
    *(compressing(waiting, steps) for waiting, steps in ((0, 1), (2, 1), (3, 1), (4, 0), (5, 7))),
    ms("PackedSparseAttentionIndexer", f("5, 12"), None, *INDEXING, i("3"), i("2"), *none(4), f("2, 6, 4"),
       f("2, 3, 4"), None, i("2, 2"), i("2"), **BLOCKS, state_capacity=6, **CAPTURING, outputs=[0, 1, 2, 3, 5, 6]),
    ms("PackedSparseAttentionIndexerMerge", i("2, 3"), i("2"), *[i("5")] * 3, policy_mode="append_range",
       max_output_entries=9, outputs=3),
    ms("CausalConvWithState", f("1, 2, 5"), f("2, 1, 3"), None, f("4, 1, 2, 2"), state_window=4, outputs=2),
    ms("LinearAttention", *[f("1, 2, 4")] * 3, f("3, 1, 1, 4, 4"), q_num_heads=1, kv_num_heads=1, update_rule="linear",
       state_window=3, outputs=2),
    cached(f("1, 1, 3, 16"), [0], 1, *none(7), f("16"), f("16"), steps=1, outputs=1),
]  # fmt: skip
"""No CPU kernel takes these. Their sizes are fixed, as onnxruntime's own inference has no formulas."""
