"""Diagonals, triangles and one-hot codes."""

from symshape.importers.onnx.node import Node, Outputs, plain, translates

plain("Trilu", "trilu", "upper")


@translates("OneHot")
def one_hot_without_negative_indices(node: Node) -> Outputs:
    return node.one("one_hot", *node.inputs, axis=node.integer("axis", -1), wrap=False, onnxruntime=True)


@translates("OneHot", since=11)
def one_hot(node: Node) -> Outputs:
    return node.one("one_hot", *node.inputs, axis=node.integer("axis", -1), onnxruntime=True)


@translates("EyeLike")
def eye_like(node: Node) -> Outputs:
    return node.one("eye_like", node.input(0), diagonal=node.integer("k", 0), dtype=node.dtype("dtype", None))
