"""Quantisation, and products of quantised tensors."""

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, plain, translates
from symshape.importers.onnx.ops.convolution import conv_attributes

plain("DynamicQuantizeLinear", "dynamic_quantize")
plain("MatMulInteger", "matmul_integer")
plain("QLinearMatMul", "quantized_matmul")

_GGUF_BLOCK_BYTES = {
    32: {"q4_0": 18, "q4_1": 20, "q5_0": 22, "q5_1": 24, "q8_0": 34, "q8_1": 36, "iq4_nl": 18, "mxfp4": 17},
    64: {"nvfp4": 36, "q2_0": 18},
    128: {"q1_0": 18},
    256: {
        "q2_k": 84, "q3_k": 110, "q4_k": 144, "q5_k": 176, "q6_k": 210, "q8_k": 292, "iq1_s": 50, "iq1_m": 56,
        "iq2_xxs": 66, "iq2_xs": 74, "iq2_s": 82, "iq3_xxs": 98, "iq3_s": 110, "iq4_xs": 136, "tq1_0": 54, "tq2_0": 66,
    },
}  # fmt: skip
"""By the number of elements in a block, and then by format."""


@translates("QuantizeLinear")
def quantize_linear(node: Node) -> Outputs:
    return node.one(
        "quantize",
        *node.inputs,
        axis=node.integer("axis", 1),
        block_size=node.integer("block_size", 0),
        to=node.dtype("output_dtype", None),
        precision=node.dtype("precision", None),
        saturate=node.flag("saturate", True),
    )


@translates("DequantizeLinear")
def dequantize_linear(node: Node) -> Outputs:
    axis = node.integer("axis", 1)
    block_size = node.integer("block_size", 0)
    return node.one("dequantize", *node.inputs, axis=axis, block_size=block_size, to=node.dtype("output_dtype", None))


@translates("DequantizePacked")
def dequantize_packed(node: Node) -> Outputs:
    encoding = node.string("format")
    family, _, name = encoding.partition(":")
    for block_size, formats in _GGUF_BLOCK_BYTES.items():
        if family == "gguf" and name in formats:
            return node.one(
                "dequantize_packed",
                *node.inputs,
                shape=node.integers("shape"),
                encoding=encoding,
                block_size=block_size,
                block_bytes=formats[name],
                to=node.dtype("output_dtype", "float32"),
            )
    raise InputError(f"there is no packed format {encoding!r}")


@translates("ConvInteger")
def conv_integer(node: Node) -> Outputs:
    return node.one("conv_integer", *node.inputs, **conv_attributes(node))


@translates("QLinearConv")
def qlinear_conv(node: Node) -> Outputs:
    return node.one("quantized_conv", *node.inputs, **conv_attributes(node))
