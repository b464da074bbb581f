"""Writes unet3d.onnx: a small 3D U-Net with two poolings, skip connections and random weights."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def build():
    rng, nodes, weights = np.random.default_rng(0), [], []

    def node(kind, name, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [name], name=name, **attributes))
        return name

    def weight(name, *shape):
        weights.append(numpy_helper.from_array(0.2 * rng.standard_normal(shape, np.float32), f"{name}.weight"))
        return weights[-1].name

    def block(name, x, channels, filters):
        convolved = node("Conv", f"{name}.conv", x, weight(name, filters, channels, 3, 3, 3), pads=[1] * 6)
        return node("Relu", name, convolved)

    def down(name, x):
        return node("MaxPool", name, x, kernel_shape=[2] * 3, strides=[2] * 3)

    def up(name, x, skip, channels):
        larger = node("ConvTranspose", name, x, weight(name, channels, channels // 2, 2, 2, 2), strides=[2] * 3)
        return node("Concat", f"{name}.skip", larger, skip, axis=1)

    fine = block("encode1", "volume", 1, 2)
    middle = block("encode2", down("pool1", fine), 2, 4)
    coarse = block("bottom", down("pool2", middle), 4, 8)
    middle = block("decode2", up("up2", coarse, middle, 8), 8, 4)
    fine = block("decode1", up("up1", middle, fine, 4), 4, 2)
    node("Conv", "logits", fine, weight("head", 3, 2, 1, 1, 1))

    volume = helper.make_tensor_value_info("volume", onnx.TensorProto.FLOAT, ["batch", 1, "depth", "height", "width"])
    logits = helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, [None] * 5)
    graph = helper.make_graph(nodes, "unet3d", [volume], [logits], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


if __name__ == "__main__":
    onnx.save(build(), Path(__file__).with_name("unet3d.onnx"))
