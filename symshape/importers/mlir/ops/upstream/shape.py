"""The `shape` dialect. A shape that would be invalid is a failure, and a witness is a demand."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.mlir.node import Node, Outputs, plain, translates
from symshape.importers.mlir.ops.upstream.indices import vector

plain("shape.add", "add")
plain("shape.mul", "mul")
plain("shape.div", "floor_div")
plain("shape.min", "minimum")
plain("shape.max", "maximum")
plain("shape.shape_of", "shape_of")
plain("shape.rank", "element_count")
plain("shape.get_extent", "gather_at")
plain("shape.concat", "concat")


@translates("shape.any", "shape.to_extent_tensor", "shape.from_extent_tensor")
@translates("shape.index_to_size", "shape.size_to_index")
def _first(node: Node) -> Outputs:
    return node.input(0)


@translates("shape.const_shape")
def _const_shape(node: Node) -> Outputs:
    return vector(node, node.integers("shape"))


@translates("shape.const_size")
def _const_size(node: Node) -> Outputs:
    return node.constant(node.integer("value"))


@translates("shape.from_extents")
def _from_extents(node: Node) -> Outputs:
    return vector(node, node.inputs)


@translates("shape.num_elements")
def _num_elements(node: Node) -> Outputs:
    return node.one("reduce_prod", node.input(0), keepdims=False)


def _tensors(node: Node) -> list[SSAValue]:
    """Return a tensor of each shape."""
    return [node.one("full", shape, False) for shape in node.inputs]


@translates("shape.broadcast")
def _broadcast(node: Node) -> Outputs:
    return node.one("shape_of", node.one("broadcast_tensors", *_tensors(node)))


@translates("shape.shape_eq")
def _are_equal(node: Node) -> Outputs:
    lengths = {node.operand_type(position).sizes for position in range(len(node.inputs))}
    if any(sizes is None or None in sizes for sizes in lengths):
        node.unknown("on shapes whose ranks are not declared")
    if len(lengths) > 1:
        return node.constant(False)
    return node.one("reduce_all", node.one("equal", node.one("stack", *node.inputs), node.input(0)), keepdims=False)


@translates("shape.meet")
def _meet(node: Node) -> Outputs:
    node.add("same_shapes", *node.inputs)
    node.add("demand", node.one("equal", *node.inputs), what="the sizes must be equal")
    return node.input(0)


@translates("shape.cstr_broadcastable", "shape.cstr_eq", "shape.cstr_require")
@translates("shape.const_witness", "shape.assuming_all")
def _witness(node: Node) -> Outputs:
    match node.op_type:
        case "shape.cstr_broadcastable":
            node.add("broadcast_tensors", *_tensors(node))
        case "shape.cstr_eq":
            node.add("same_shapes", *_tensors(node))
        case "shape.cstr_require":
            node.add("demand", node.input(0), what=node.string("msg", ""))
        case "shape.const_witness":
            node.add("demand", node.flag("passing"), what="the witness must pass")
    return node.constant(True)
