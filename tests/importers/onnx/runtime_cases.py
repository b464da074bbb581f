"""Cases for the translators that ONNX's operator tests leave out, with onnxruntime's results."""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper, version_converter

from tests.importers.harness import Case, Run
from tests.importers.onnx.models import session

FIRST_OPSET = 7
"""The first that onnxruntime runs."""
SIZES = [{"N": 2, "S": 3, "H": 5, "W": 6, "P": 2}, {"N": 1, "S": 4, "H": 7, "W": 4, "P": 5}]

INPUTS = {
    "x": "float32 N S 8",
    "skip": "float32 N S 8",
    "cube": "float32 N S W",
    "other_cube": "float32 S N W",
    "matrix": "float32 N W",
    "image": "float32 N 2 H W",
    "wide": "float32 1 S 32",
    "ids": "int64 N S",
    "codes": "uint8 N S 8",
    "key": "float32 1 S 16",
    "value": "float32 1 S 16",
    "past_key": "float32 1 1 P 16",
    "past_value": "float32 1 1 P 16",
}
"""A model's nodes use these by name. A letter is a dynamic size."""

WEIGHTS = {
    "gain": "float32 8",
    "bias": "float32 8",
    "shift": "float32 8",
    "cos": "float32 16 2",
    "sin": "float32 16 2",
    "wide_cos": "float32 16 8",
    "wide_sin": "float32 16 8",
    "packed": "uint8 8 2 8",
    "block_scales": "float32 16",
    "packed_zeros": "uint8 8",
    "quantized": "uint8 8 8",
    "zeros": "uint8 8",
    "zero": "uint8",
    "off_and_on": "float32 2",
    "step": "float32",
}


class Model(NamedTuple):
    opset: int
    nodes: str
    """In ONNX's text syntax, where `ms.` is `com.microsoft.`. The values whose names start with `y` are the outputs."""
    random: bool = False


LENGTHS = """
    new = Shape <start = 1, end = 2> (wide) old = Shape <start = 2, end = 3> (past_key) rows = Shape <end = 1> (wide)
    both = Add (new, old) total = Cast <to = 6> (both) one = Constant <value = int32 {1}> ()
    last = Sub (total, one) lasts = Expand (last, rows)
"""
REGIONS = "regions = Constant <value = float[2, 5] {0, 0, 0, 3, 4, 0, 1, 1, 2, 3}> ()"
BOXES = "boxes = Constant <value = float[2, 4] {0, 0, 3, 4, 1, 0.5, 2, 3}> () at = Constant <value_ints = [0, 0]> ()"
SEQUENCE = "sequence = SequenceConstruct (x, skip, x) last = Constant <value_int = -1> ()"

MODELS = {
    "Clip-6": Model(10, "y = Clip <min = -0.5, max = 0.25> (x) y2 = Clip <max = 0.0> (x)"),
    "Concat-1": Model(3, "y = Concat (x, skip)"),
    "Dropout-7": Model(9, "y = Dropout <ratio = 0.3> (x)"),
    "Hardmax-11": Model(12, "y = Hardmax (cube) y2 = Hardmax <axis = -1> (cube)"),
    "LogSoftmax-11": Model(12, "y = LogSoftmax (cube) y2 = LogSoftmax <axis = 0> (cube)"),
    "Softmax-11": Model(12, "y = Softmax (cube) y2 = Softmax <axis = -2> (image)"),
    "OneHot-9": Model(10, "depth = Constant <value = int64 {2}> () y = OneHot <axis = 1> (ids, depth, off_and_on)"),
    "Pad-2": Model(10, """
        y = Pad <pads = [0, 1, 2, 0], value = 1.5> (matrix)
        y2 = Pad <pads = [0, 2, 0, 1], mode = "reflect"> (matrix)
    """),
    "Slice-1": Model(9, """
        y = Slice <starts = [1, -3], ends = [99, -1], axes = [1, 2]> (cube)
        y2 = Slice <starts = [0], ends = [1]> (cube)
    """),
    "Resize-10": Model(10, """
        by = Constant <value = float[4] {1, 1, 0.5, 1.5}> ()
        y = Resize (image, by)
        y2 = Resize <mode = "linear"> (image, by)
    """),
    "RoiAlign-10": Model(15, f"{BOXES} y = RoiAlign <output_height = 2, output_width = 3> (image, boxes, at)"),
    "MaxRoiPool": Model(21, f"{REGIONS} y = MaxRoiPool <pooled_shape = [2, 2], spatial_scale = 0.75> (image, regions)"),
    "RandomNormal": Model(21, "y = RandomNormal <shape = [2, 3], dtype = 11, mean = 1.0> ()", random=True),
    "RandomUniform": Model(21, "y = RandomUniform <shape = [4], high = 3.0> ()", random=True),
    "RandomNormalLike": Model(21, "y = RandomNormalLike (cube) y2 = RandomNormalLike <dtype = 1> (ids)", random=True),
    "RandomUniformLike": Model(21, "y = RandomUniformLike <dtype = 11> (cube)", random=True),
    "Multinomial": Model(21, """
        y = Multinomial <sample_size = 3> (matrix)
        y2 = Multinomial <dtype = 7> (matrix)
    """, random=True),
    "SequenceAt": Model(21, f"{SEQUENCE} y = SequenceAt (sequence, last) y2 = SequenceLength (sequence)"),
    "SequenceErase": Model(21, f"{SEQUENCE} rest = SequenceErase (sequence) y = ConcatFromSequence <axis = 1> (rest)"),
    "SequenceEmpty": Model(21, """
        none = SequenceEmpty <dtype = 7> ()
        one = SequenceInsert (none, ids)
        y = ConcatFromSequence <axis = -1, new_axis = 1> (one)
    """),
    "Optional": Model(21, """
        some = Optional (cube)
        y = OptionalGetElement (some)
        none = Optional <type = float[2]> ()
        y2 = OptionalHasElement (none)
    """),
    "SimplifiedLayerNormalization": Model(21, "y = SimplifiedLayerNormalization <epsilon = 0.1> (x, gain)"),
    "ms.Gelu": Model(21, "y = ms.Gelu (cube)"),
    "ms.BiasGelu": Model(21, "y = ms.BiasGelu (x, bias)"),
    "ms.FastGelu": Model(21, "y = ms.FastGelu (x, bias) y2 = ms.FastGelu (cube)"),
    "ms.QuickGelu": Model(21, "y = ms.QuickGelu (cube) y2 = ms.QuickGelu <alpha = 0.5> (cube)"),
    "ms.QuantizeLinear": Model(21, """
        y = ms.QuantizeLinear (cube, step, zero)
        y2 = ms.QuantizeLinear <axis = 2> (x, gain, zeros)
    """),
    "ms.DequantizeLinear": Model(21, """
        y = ms.DequantizeLinear (codes, step, zero)
        y2 = ms.DequantizeLinear <axis = 2> (codes, gain, zeros)
    """),
    "ms.FusedMatMul": Model(21, """
        y = ms.FusedMatMul <transA = 1, alpha = 0.5> (x, cube)
        y2 = ms.FusedMatMul <transB = 1, transBatchA = 1, transBatchB = 1> (other_cube, other_cube)
    """),
    "ms.SkipLayerNormalization": Model(21, """
        y, "", "", y2 = ms.SkipLayerNormalization <epsilon = 0.1> (x, skip, gain, shift, bias)
    """),
    "ms.SkipSimplifiedLayerNormalization": Model(21, """
        y, "", "", y2 = ms.SkipSimplifiedLayerNormalization <epsilon = 0.1> (x, skip, gain, bias)
    """),
    "ms.MatMulNBits": Model(21, """
        y = ms.MatMulNBits <K = 32, N = 8, bits = 4, block_size = 16>
            (wide, packed, block_scales, packed_zeros, "", bias)
    """),
    "ms.MatMulIntegerToFloat": Model(21, """
        y = ms.MatMulIntegerToFloat (codes, quantized, step, gain, zero, zeros, bias)
    """),
    "ms.DynamicQuantizeMatMul": Model(21, "y = ms.DynamicQuantizeMatMul (x, quantized, gain, zeros, bias)"),
    "Gemm of matrices": Model(13, """
        y = Gemm <transB = 1, alpha = 0.5> (matrix, matrix)
        y2 = Gemm <transA = 1, beta = 2.0> (matrix, matrix)
    """),
    "ms.RotaryEmbedding": Model(21, """
        y = ms.RotaryEmbedding (x, ids, cos, sin)
        y2 = ms.RotaryEmbedding <interleaved = 1, num_heads = 1, rotary_embedding_dim = 4> (x, ids, cos, sin)
    """),
    "ms.RotaryEmbedding from an offset": Model(21, """
        first = Constant <value_ints = [3]> ()
        y = ms.RotaryEmbedding (x, first, cos, sin)
    """),
    "ms.GroupQueryAttention": Model(21, f"""
        {LENGTHS}
        y, y2, y3 = ms.GroupQueryAttention <num_heads = 2, kv_num_heads = 1, do_rotary = 1>
            (wide, key, value, past_key, past_value, lasts, total, wide_cos, wide_sin)
    """),
}  # fmt: skip


def runtime_case(name):
    opset, nodes, random = MODELS[name]
    rng = np.random.default_rng(0)
    model = build_model(opset, nodes, rng)
    runtime = session(model if opset >= FIRST_OPSET else version_converter.convert_version(model, FIRST_OPSET))
    runs = []
    for sizes in SIZES:
        feeds = {value.name: draw(INPUTS[value.name], sizes, rng) for value in model.graph.input}
        runs.append(Run(list(feeds.values()), runtime.run(None, feeds)))
    return Case(model, runs, random)


def build_model(opset, nodes, rng):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
    model = onnx.parser.parse_model(f"{header} case () => () {{ {nodes.replace('ms.', 'com.microsoft.')} }}")
    graph = model.graph
    used = {name for node in graph.node for name in node.input}
    for name in sorted(used & INPUTS.keys()):
        dtype, *dims = INPUTS[name].split()
        shape = [size if size.isalpha() else int(size) for size in dims]
        graph.input.append(helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape))
    for name in sorted(used & WEIGHTS.keys()):
        graph.initializer.append(numpy_helper.from_array(draw(WEIGHTS[name], {}, rng), name))
    outputs = [name for node in graph.node for name in node.output if name.startswith("y")]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    return model


def draw(given, sizes, rng):
    dtype, *dims = given.split()
    shape = [int(sizes.get(size, size)) for size in dims]
    if dtype == "float32":
        return np.asarray(rng.normal(size=shape), dtype)
    return np.asarray(rng.integers(256 if dtype == "uint8" else 3, size=shape), dtype)
