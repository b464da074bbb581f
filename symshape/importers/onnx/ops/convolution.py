"""Dense convolutions."""

from typing import Any

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, translates

_AUTOMATIC_PADDINGS = {"VALID": (), "SAME_UPPER": "same_upper", "SAME_LOWER": "same_lower"}


def window_attributes(node: Node) -> dict[str, Any]:
    """Read the attributes that convolutions and poolings share."""
    automatic = node.string("auto_pad", "") or "NOTSET"
    if automatic != "NOTSET" and automatic not in _AUTOMATIC_PADDINGS:
        raise InputError(f"auto_pad must be NOTSET or one of {', '.join(_AUTOMATIC_PADDINGS)}, not {automatic!r}")
    return {
        "stride": node.integers("strides", ()),
        "padding": _AUTOMATIC_PADDINGS.get(automatic, node.integers("pads", ())),
        "dilation": node.integers("dilations", ()),
    }


def conv_attributes(node: Node) -> dict[str, Any]:
    return window_attributes(node) | {"groups": node.integer("group", 1)}


@translates("Conv")
def conv(node: Node) -> Outputs:
    attributes = conv_attributes(node)
    return node.add("conv", *node.inputs, onnxruntime=isinstance(attributes["padding"], str), **attributes)


@translates("ConvTranspose")
def conv_transpose(node: Node) -> Outputs:
    output_size = node.integers("output_shape", ())
    # Some exporters list the batch and the channels too, which runtimes tolerate.
    if len(output_size) == len(node.integers("kernel_shape", ()) or node.integers("strides", output_size)) + 2:
        output_size = output_size[2:]
    output_padding = node.integers("output_padding", ())
    return node.add(
        "conv_transpose",
        *node.inputs,
        output_padding=output_padding,
        output_size=output_size,
        onnxruntime=True,
        **conv_attributes(node),
    )
