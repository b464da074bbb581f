"""Ops that make tensors from attributes and sizes."""

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.onnx.node import Node, plain, translates

plain("Identity", "identity")
plain("Shape", "shape_of", "start", "end")
plain("Size", "element_count")
plain("Range", "arange")

_FORMS = {
    "sparse_value": (Node.tensor, None),
    "value_int": (Node.integer, "int64"),
    "value_ints": (Node.integers, "int64"),
    "value_float": (Node.number, "float32"),
    "value_floats": (Node.numbers, "float32"),
    "value_string": (Node.string, "object"),
    "value_strings": (Node.strings, "object"),
}


@translates("Constant")
def constant(node: Node) -> SSAValue:
    if "value" in node.attributes:
        return node.constant(node.tensor("value"))
    for name, (read, dtype) in _FORMS.items():
        if name in node.attributes:
            return node.constant(read(node, name), dtype)
    raise InputError("it has no value")


@translates("ConstantOfShape")
def constant_of_shape(node: Node) -> SSAValue:
    return node.one("full", node.input(0), node.constant(node.tensor("value", 0.0), "float32"))
