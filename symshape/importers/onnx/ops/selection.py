"""Ops that pick or order elements by their values."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("NonZero", "nonzero")
plain("Compress", "compress", "axis")
plain("Unique", "unique", "axis", ascending="sorted")
plain("NonMaxSuppression", "non_max_suppression", centered="center_point_box")


@translates("TopK")
def top_k(node: Node) -> Outputs:
    """Where `sorted` is 0 any order will do, and so will the sorted one."""
    k = node.input_or_attribute(1, "k")
    return node.add("top_k", node.input(0), k, axis=node.integer("axis", -1), largest=node.flag("largest", True))
