"""Ops that reshape, join, cut and index tensors."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, plain, translates

plain("Flatten", "as_matrix", "axis")
plain("Transpose", "transpose", "perm")
plain("Expand", "expand")
plain("Tile", "tile", since=6)
plain("Gather", "gather", "axis")
plain("GatherElements", "gather_elements", "axis")
plain("Slice", "slice", since=10)


@translates("Reshape")
def reshape(node: Node) -> SSAValue:
    return node.one("reshape", node.input(0), node.input_or_attribute(1, "shape"), copy_zero=not node.flag("allowzero"))


@translates("Squeeze", "Unsqueeze")
def change_unit_axes(node: Node) -> SSAValue:
    return node.one(node.op_type.lower(), node.input(0), node.input_or_attribute(1, "axes"))


@translates("Concat", since=4)
def concat(node: Node) -> SSAValue:
    return node.one("concat", *node.inputs, axis=node.integer("axis"))


@translates("Concat")
def concat_along_channels(node: Node) -> SSAValue:
    return node.one("concat", *node.inputs, axis=node.integer("axis", 1))


@translates("Split")
def split(node: Node) -> Sequence[SSAValue]:
    parts = len(node.outputs)
    sizes = node.input_or_attribute(1, "split")
    if node.opset == 1 and sizes is not None:  # which gave them the tensor's own dtype
        sizes = node.one("cast", sizes, to="int64")
    if node.integer("num_outputs", parts) != parts:
        raise InputError(f"num_outputs is {node.integer('num_outputs')}, but there are {parts} outputs")
    uneven = "num_outputs" in node.attributes
    return node.add("split", node.input(0), sizes, parts=parts, axis=node.integer("axis", 0), uneven=uneven)


@translates("Pad", since=11)
def pad(node: Node) -> SSAValue:
    mode = node.string("mode", "constant")
    return node.one("pad", *node.inputs, mode=mode, onnxruntime=mode != "constant")


@translates("Pad")
def pad_by_attributes(node: Node) -> SSAValue:
    pads = node.input_or_attribute(1, "paddings" if "paddings" in node.attributes else "pads")
    mode = node.string("mode", "constant")
    return node.one("pad", node.input(0), pads, node.number("value", None), mode=mode, onnxruntime=mode != "constant")


@translates("Slice")
def slice_by_attributes(node: Node) -> SSAValue:
    lists = (node.input_or_attribute(position, name) for position, name in enumerate(("starts", "ends", "axes"), 1))
    return node.one("slice", node.input(0), *lists)


@translates("GatherND")
def gather_nd(node: Node) -> SSAValue:
    """The specification wants equal batches. onnxruntime also takes data with a batch of 1."""
    batch_dims = node.integer("batch_dims", 0)
    return node.one("gather_nd", *node.inputs, batch_dims=batch_dims, spread_indices=not batch_dims)
