"""Ops that draw random numbers."""

from symshape.importers.onnx.node import Node, Outputs, translates

_LIKE_THEIR_INPUT = {
    "RandomNormalLike": "random_normal_like",
    "RandomUniformLike": "random_uniform_like",
    "Bernoulli": "bernoulli",
}


def _distribution(node: Node) -> dict[str, float]:
    return {name: node.number(name) for name in ("mean", "scale", "low", "high", "seed") if name in node.attributes}


@translates("RandomNormal", "RandomUniform")
def random_in_shape(node: Node) -> Outputs:
    op = "random_normal" if node.op_type == "RandomNormal" else "random_uniform"
    return node.one(op, node.integers("shape"), dtype=node.dtype("dtype", "float32"), **_distribution(node))


@translates(*_LIKE_THEIR_INPUT)
def random_like(node: Node) -> Outputs:
    op = _LIKE_THEIR_INPUT[node.op_type]
    return node.one(op, node.input(0), dtype=node.dtype("dtype", None), **_distribution(node))


@translates("Multinomial")
def multinomial(node: Node) -> Outputs:
    samples = node.integer("sample_size", 1)
    dtype = node.dtype("dtype", "int32")
    return node.one("multinomial", node.input(0), samples=samples, dtype=dtype, **_distribution(node))
