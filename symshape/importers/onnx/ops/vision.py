"""Ops that sample images at computed places, and the decoder of images."""

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("AffineGrid", "affine_grid", "align_corners")
plain("MaxRoiPool", "max_roi_pool", size="pooled_shape", scale="spatial_scale")
plain("ImageDecoder", "decode_image", lowers=False, pixels="pixel_format")
plain(
    "DeformConv",
    "deform_conv",
    kernel="kernel_shape",
    stride="strides",
    padding="pads",
    dilation="dilations",
    groups="group",
    offset_groups="offset_group",
)


@translates("GridSample")
def grid_sample(node: Node) -> Outputs:
    return node.one(
        "grid_sample",
        *node.inputs,
        mode=node.string("mode", "linear").removeprefix("bi"),  # before opset 20 the modes are named for two axes
        outside=node.string("padding_mode", "zeros"),
        align_corners=node.flag("align_corners"),
    )


@translates("RoiAlign")
def roi_align_without_a_shift(node: Node) -> Outputs:
    return roi_align(node, "output_half_pixel")


@translates("RoiAlign", since=16)
def roi_align(node: Node, default: str = "half_pixel") -> Outputs:
    shift = node.string("coordinate_transformation_mode", default)
    if shift not in ("half_pixel", "output_half_pixel"):
        raise InputError(f"the coordinate transformation must be half_pixel or output_half_pixel, not {shift!r}")
    return node.one(
        "roi_align",
        *node.inputs,
        size=(node.integer("output_height", 1), node.integer("output_width", 1)),
        scale=node.number("spatial_scale", 1.0),
        samples=node.integer("sampling_ratio", 0),
        mode=node.string("mode", "avg"),
        half_pixel=shift == "half_pixel",
    )
