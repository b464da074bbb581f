"""Resampling."""

from symshape.importers.onnx.node import Node, Outputs, translates


@translates("Resize", "Upsample", since=7)
def upsample(node: Node) -> Outputs:
    """These versions do not say where they sample. This is what onnxruntime does."""
    scales = node.input_or_attribute(1, "scales", "float32")
    mode = node.string("mode", "nearest")
    return node.one(
        "resize", node.input(0), None, scales, mode=mode, coordinates="asymmetric", rounding="ceil_if_shrinking"
    )


@translates("Resize", since=11)
def resize(node: Node) -> Outputs:
    return node.one(
        "resize",
        *node.inputs,
        mode=node.string("mode", "nearest"),
        coordinates=node.string("coordinate_transformation_mode", "half_pixel"),
        rounding=node.string("nearest_mode", "round_prefer_floor"),
        cubic_coefficient=node.number("cubic_coeff_a", -0.75),
        exclude_outside=node.flag("exclude_outside"),
        extrapolation=node.number("extrapolation_value", 0.0),
        antialias=node.flag("antialias"),
        axes=node.integers("axes", None),
        aspect=node.string("keep_aspect_ratio_policy", "stretch"),
        onnxruntime=node.has(3),
    )
