"""Diagonals, triangles and one-hot codes."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("OneHot", "one_hot", "axis")
plain("Trilu", "trilu", "upper")


@translates("EyeLike")
def eye_like(node: Node) -> Outputs:
    return node.one("eye_like", node.input(0), diagonal=node.integer("k", 0), dtype=node.dtype("dtype", None))
