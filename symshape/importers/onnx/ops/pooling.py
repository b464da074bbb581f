"""Pooling."""

from typing import Any

from symshape.importers.onnx.node import Node, Outputs, plain, translates
from symshape.importers.onnx.ops.convolution import window_attributes

plain("MaxUnpool", "max_unpool", kernel="kernel_shape", stride="strides", padding="pads")


def pool_attributes(node: Node) -> dict[str, Any]:
    return window_attributes(node) | {
        "kernel": node.integers("kernel_shape"),
        "ceil_mode": node.flag("ceil_mode"),
        "onnxruntime": True,
    }


@translates("MaxPool")
def max_pool(node: Node) -> Outputs:
    if not node.wants(1):
        return node.add("max_pool", *node.inputs, **pool_attributes(node))
    column_major = node.flag("storage_order")
    return node.add("max_pool_with_indices", *node.inputs, column_major=column_major, **pool_attributes(node))


@translates("AveragePool")
def average_pool(node: Node) -> Outputs:
    count_padding = node.flag("count_include_pad")
    # Before opset 19, onnxruntime divides by the whole kernel even where that is wider than the padded input.
    count_overhang = count_padding and node.opset < 19 and not node.flag("ceil_mode")
    return node.add(
        "average_pool",
        *node.inputs,
        count_padding=count_padding,
        count_overhang=count_overhang,
        **pool_attributes(node),
    )


@translates("LpPool")
def lp_pool(node: Node) -> Outputs:
    return node.add("lp_pool", *node.inputs, p=node.attribute("p", 2), **pool_attributes(node))


@translates("GlobalAveragePool")
def global_average_pool(node: Node) -> Outputs:
    return node.add("global_average_pool", *node.inputs, onnxruntime=True)


@translates("GlobalMaxPool")
def global_max_pool(node: Node) -> Outputs:
    return node.add("global_max_pool", *node.inputs, onnxruntime=True)


@translates("GlobalLpPool")
def global_lp_pool(node: Node) -> Outputs:
    return node.add("global_lp_pool", *node.inputs, p=node.attribute("p", 2), onnxruntime=True)
