"""Resampling."""

from symshape.importers.onnx.node import Node, Outputs, translates


@translates("Resize", "Upsample")
def resize(node: Node) -> Outputs:
    mode = node.string("mode", "nearest")
    if node.op_type == "Upsample" or node.opset < 11:
        # These versions do not say where they sample. This is what onnxruntime does.
        scales = node.input_or_attribute(1, "scales", "float32")
        return node.one(
            "resize", node.input(0), None, scales, mode=mode, coordinates="asymmetric", rounding="ceil_if_shrinking"
        )
    return node.one(
        "resize",
        *node.inputs,
        mode=mode,
        coordinates=node.string("coordinate_transformation_mode", "half_pixel"),
        rounding=node.string("nearest_mode", "round_prefer_floor"),
        cubic_coefficient=node.number("cubic_coeff_a", -0.75),
        exclude_outside=node.flag("exclude_outside"),
        extrapolation=node.number("extrapolation_value", 0.0),
        antialias=node.flag("antialias"),
        axes=node.integers("axes", None),
        aspect=node.string("keep_aspect_ratio_policy", "stretch"),
    )
