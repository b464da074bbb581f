"""Networks as onnxruntime saves them at its default level of optimisation, with their channels in blocks."""

import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from symshape.importers.onnx.channel_blocks import NCHWC
from tests.importers.onnx.models import parse, session

SAME = "pads = [1, 1, 1, 1]"
NETWORKS = {
    "residual": f"""(float[N, 3, H, W] x) => (y) {{
        a = Conv <{SAME}, strides = [2, 2]> (x, w16_3_3_3, w16) b = Relu (a)
        c = MaxPool <kernel_shape = [3, 3], {SAME}, strides = [2, 2]> (b)
        d = Conv <{SAME}> (c, w16_16_3_3) e = Add (d, c) f = Relu (e) g = Conv (f, w32_16_1_1, w32)
        h = GlobalAveragePool (g) i = GlobalMaxPool (g) y = Add (h, i) }}""",
    "mobile": f"""(float[N, H, W, 20] x) => (y) {{
        a = Transpose <perm = [0, 3, 1, 2]> (x) b = Conv <group = 20, {SAME}> (a, w20_1_3_3) c = HardSwish (b)
        d = Conv (c, w64_20_1_1) e = Conv <group = 2, dilations = [2, 1]> (d, w32_32_2_2)
        f = Conv (e, w3_32_1_1) y = Transpose <perm = [0, 2, 3, 1]> (f) }}""",
    "u": f"""(float[2, 16, H, W] x) => (y) <float[4] twice = {{1, 1, 2, 2}}> {{
        a = Conv <{SAME}> (x, w16_16_3_3) b = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (a)
        c = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"> (b, "", twice)
        d = Resize <mode = "linear"> (b, "", twice) e = Concat <axis = 1> (a, c, d) y = Conv (e, w2_48_1_1) }}""",
    "broadcasting": """(float[2, 16, 4, 3] x) => (y) {
        a = Conv (x, w32_16_1_1) b = GlobalAveragePool (a) c = Conv (b, w32_32_1_1) d = Sigmoid (c) y = Add (a, d) }""",
}
"""The name of a weight gives its shape."""


@cache
def original(name):
    model = parse(f"g {NETWORKS[name]}")
    random = np.random.default_rng(0)
    for weight in sorted(set(re.findall(r"\bw\d[\d_]*", NETWORKS[name]))):
        values = random.normal(scale=0.2, size=[int(size) for size in weight[1:].split("_")])
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype(np.float32), weight))
    return model


def saved(name):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "saved.onnx"))
        onnxruntime.InferenceSession(original(name).SerializeToString(), options)
        return onnx.load(options.optimized_model_filepath)


def lone_op(op_type, channels):
    header = f'<ir_version: 10, opset_import: ["{NCHWC}": 1]>'
    return onnx.parser.parse_model(f"{header} g (float[1, {channels}, 1, 1] x) => (y) {{ y = {NCHWC}.{op_type} (x) }}")


def block_size_here():
    (padded,) = session(lone_op("ReorderInput", 4)).run(None, {"x": np.zeros((1, 4, 1, 1), np.float32)})
    return padded.shape[1]


def with_block_size(model, size):
    onnx.helper.set_model_props(model, {"nchwc_block_size": str(size)})
    return model
