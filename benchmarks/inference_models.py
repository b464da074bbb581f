"""ONNX models for the benchmarks of inference: made as exporters spell them, or downloaded by name."""

from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper


class Graph:
    def __init__(self, *dims):
        self.nodes, self.weights = [], []
        self.input = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, dims)

    def __call__(self, kind, *inputs, **attributes):
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name=name, **attributes))
        return name

    def ints(self, value):
        return self("Constant", value=numpy_helper.from_array(np.array(value, np.int64)))

    def weight(self, *shape):
        self.weights.append(numpy_helper.from_array(np.zeros(shape, np.float32), f"weight_{len(self.weights)}"))
        return self.weights[-1].name

    def size(self, x, axis):
        return self("Unsqueeze", self("Gather", self("Shape", x), self.ints(axis)), self.ints([0]))

    def model(self, result):
        output = helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "benchmark", [self.input], [output], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def transformer(layers, width=64, heads=4):
    g, x = Graph("batch", "seq", width), "x"

    def reshaped(value, *rest):
        return g("Reshape", value, g("Concat", g.size(x, 0), g.size(x, 1), g.ints(rest), axis=0))

    def dense(value, inner, outer):
        return g("Add", g("MatMul", value, g.weight(inner, outer)), g.weight(outer))

    for _ in range(layers):
        q, k, v = (
            g("Transpose", reshaped(dense(x, width, width), heads, -1), perm=order)
            for order in ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
        )
        mixed = g("Transpose", g("MatMul", g("Softmax", g("MatMul", q, k)), v), perm=[0, 2, 1, 3])
        x = g("LayerNormalization", g("Add", x, dense(reshaped(mixed, width), width, width)), g.weight(width))
        hidden = g("Relu", dense(x, width, 4 * width))
        x = g("LayerNormalization", g("Add", x, dense(hidden, 4 * width, width)), g.weight(width))
    return g.model(x)


def conv_stack(stages, blocks=3, channels=32):
    g, x = Graph("batch", channels, "height", "width"), "x"

    def conv(value, stride):
        weight = g.weight(channels, channels, 3, 3)
        return g("Relu", g("Conv", value, weight, kernel_shape=[3, 3], strides=[stride] * 2, pads=[1] * 4))

    for _ in range(stages):
        x = conv(x, 2)
        for _ in range(blocks):
            x = g("Add", x, conv(conv(x, 1), 1))
    return g.model(x)


def published(repository, name):
    """Download a model. Its own annotations are dropped, so that each engine has to find the shapes."""
    model = onnx.load(hf_hub_download(repository, name))
    del model.graph.value_info[:]
    return model


MODELS = {
    "transformer_2": lambda: transformer(2),
    "transformer_24": lambda: transformer(24),
    "conv_stack_5": lambda: conv_stack(5),
    "unet3d": lambda: onnx.load(Path(__file__).parents[1] / "examples/unet3d.onnx"),
    "minilm": lambda: published("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm_int8": lambda: published("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
}


def saved_models(folder):
    paths = [folder / f"{name}.onnx" for name in MODELS]
    for path in paths:
        onnx.save(MODELS[path.stem](), path)
    return paths
