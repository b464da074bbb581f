"""Ops that reshape, join, cut and index tensors."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, plain, translates

plain("Flatten", "as_matrix", "axis")
plain("Transpose", "transpose", "perm")
plain("Expand", "expand")
plain("Tile", "tile")
plain("Gather", "gather", "axis")
plain("GatherElements", "gather_elements", "axis")
plain("GatherND", "gather_nd", "batch_dims")
plain("MatMul", "matmul")


@translates("Reshape")
def reshape(node: Node) -> SSAValue:
    return node.one("reshape", node.input(0), node.input_or_attribute(1, "shape"), copy_zero=not node.flag("allowzero"))


@translates("Squeeze", "Unsqueeze")
def change_unit_axes(node: Node) -> SSAValue:
    return node.one(node.op_type.lower(), node.input(0), node.input_or_attribute(1, "axes"))


@translates("Concat")
def concat(node: Node) -> SSAValue:
    return node.one("concat", *node.inputs, axis=node.integer("axis") if node.opset >= 4 else node.integer("axis", 1))


@translates("Split")
def split(node: Node) -> Sequence[SSAValue]:
    parts, sizes = len(node.outputs), node.input_or_attribute(1, "split")
    if node.integer("num_outputs", parts) != parts:
        raise InputError(f"num_outputs is {node.integer('num_outputs')}, but there are {parts} outputs")
    uneven = "num_outputs" in node.attributes
    return node.add("split", node.input(0), sizes, parts=parts, axis=node.integer("axis", 0), uneven=uneven)


@translates("Pad")
def pad(node: Node) -> SSAValue:
    x, mode = node.input(0), node.string("mode", "constant")
    if node.opset >= 11:
        return node.one("pad", *node.inputs, mode=mode)
    pads = node.input_or_attribute(1, "pads" if node.opset >= 2 else "paddings")
    filling = node.number("value", None)
    return node.one("pad", x, pads, None if filling is None else node.constant_like(filling, x), mode=mode)


@translates("Slice")
def slice_(node: Node) -> SSAValue:
    if node.opset >= 10:
        return node.one("slice", *node.inputs)
    lists = (node.input_or_attribute(position, name) for position, name in enumerate(("starts", "ends", "axes"), 1))
    return node.one("slice", node.input(0), *lists)
