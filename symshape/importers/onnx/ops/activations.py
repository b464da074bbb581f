"""Activation functions, and dropout."""

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("Celu", "celu", "alpha")
plain("Dropout", "dropout", since=10)
plain("Elu", "elu", "alpha")
plain("HardSigmoid", "hard_sigmoid", "alpha", "beta")
plain("HardSwish", "hard_swish")
plain("LeakyRelu", "leaky_relu", "alpha")
plain("Mish", "mish")
plain("PRelu", "prelu", since=7)
plain("Selu", "selu", "alpha", "gamma")
plain("Shrink", "shrink", "bias", threshold="lambd")
plain("Softplus", "softplus")
plain("Softsign", "softsign")
plain("SwiGLU", "swiglu", "alpha")
plain("Swish", "silu", "alpha")
plain("ThresholdedRelu", "thresholded_relu", "alpha")


@translates("Gelu", "GeGLU")
def gelu(node: Node) -> Outputs:
    if (approximation := node.string("approximate", "none")) not in ("none", "tanh"):
        raise InputError(f"approximate must be 'none' or 'tanh', not {approximation!r}")
    return node.one(node.op_type.lower(), *node.inputs, approximate=approximation == "tanh")


@translates("Dropout", since=7)
def dropout_with_a_mask_of_numbers(node: Node) -> Outputs:
    y, mask = node.add("dropout", *node.inputs)
    return [y, node.one("cast_like", mask, node.input(0)) if node.wants(1) else None]
