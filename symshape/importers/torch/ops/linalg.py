"""Products of matrices, attention and distances."""

import math
from collections.abc import Sequence
from string import ascii_letters

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Value
from symshape.importers.torch.ops.activations import drop
from symshape.importers.torch.ops.elementwise import compute
from symshape.importers.torch.ops.joining import repeat_each
from symshape.importers.torch.ops.reductions import norm
from symshape.importers.torch.promotion import accumulator, promoted
from symshape.importers.torch.schemas import aten


@aten("matmul", "linalg_matmul", "mm", "mv", "dot", "bmm", takes_complex=True)
def _matmul(node: Node, x: Value, y: Value) -> Value:
    return node.one("bmm" if "bmm" in node.op_type else "matmul", x, y)


@aten("linear")
def _linear(node: Node, x: Value, weight: Value, bias: Value | None = None) -> Outputs:
    if node.rank(weight) == 2:
        return node.one("gemm", x, weight, bias, transpose_b=True)
    product = node.one("matmul", x, weight)
    return node.one("add", product, bias) if bias else product


@aten("addmm", "addmv", "baddbmm", "addbmm")
def _add_product(node: Node, c: Value, x: Value, y: Value, beta: Number = 1, alpha: Number = 1) -> Outputs:
    if node.op_type == "addmm.default" and alpha == beta == 1:
        return node.one("gemm", x, y, c)
    product = node.scaled(_matmul(node, x, y), alpha)
    if node.op_type == "addbmm.default":
        product = node.one("reduce_sum", product, [0])
    addend = node.one("broadcast_to", c, node.shape(product))
    if beta == 0:
        return product
    if node.op_type == "addmv.default":
        return _add_to_vector(node, c, x, product, beta)
    return node.one("add", product, node.scaled(addend, beta))


def _add_to_vector(node: Node, c: Value, x: Value, product: Value, beta: Number) -> Value:
    """For an empty matrix `x`, ATen gives the scaled addend without broadcasting it."""
    if node.rank(c) == 0:
        node.require_filled(node.shape(x), "with a scalar to add, the matrix")
    else:
        is_empty = node.one("equal", node.one("element_count", x), 0)
        length = node.one("where", is_empty, node.size(c, 0), node.size(x, 0))
        product = node.one("pad", product, node.vector([0, node.one("sub", length, node.size(x, 0))]))
    return node.one("add", product, node.scaled(c, beta))


@aten("outer", takes_complex=True)
def _outer(node: Node, x: Value, y: Value) -> Outputs:
    dtype = node.common_dtype(x, y)
    return compute(node, "mul", dtype, node.one("unsqueeze", x, [1]), y)


@aten("kron")
def _kron(node: Node, x: Value, y: Value) -> Outputs:
    dtype = promoted(node.dtype(x), node.dtype(y))
    return compute(node, "kron", dtype, x, y)


@aten("einsum", takes_complex=True)
def _einsum(node: Node, equation: str, operands: Sequence[Value]) -> Outputs:
    """Unlike NumPy, ATen sums over an ellipsis that the result lacks. Whether it widens integers is up to its plan."""
    dtype = node.common_dtype(*operands)
    if node.result_types[0].dtype == accumulator(dtype):
        dtype = accumulator(dtype)
    factors = [node.cast(x, dtype) for x in operands]
    terms, arrow, result = equation.replace(" ", "").partition("->")
    if not arrow or "..." in result or "..." not in terms:
        return node.one("einsum", *factors, equation=equation)
    count = max(node.rank(x) - len(term.replace("...", "")) for x, term in zip(operands, terms.split(","), strict=True))
    product = node.one("einsum", *factors, equation=f"{terms}->...{result}")
    return node.one("reduce_sum", product, range(count), empty_is_noop=True)


@aten("tensordot")
def _tensordot(node: Node, x: Value, y: Value, x_axes: Sequence[int], y_axes: Sequence[int]) -> Outputs:
    left = ascii_letters[: node.rank(x)]
    right = list(ascii_letters[len(left) :][: node.rank(y)])
    for x_axis, y_axis in zip(x_axes, y_axes, strict=True):
        right[y_axis] = left[x_axis]
    kept = [label for label in (*left, *right) if (label in left) != (label in right)]
    return node.one("einsum", x, y, equation=f"{left},{''.join(right)}->{''.join(kept)}")


@aten("bilinear")
def _bilinear(node: Node, x: Value, y: Value, weight: Value, bias: Value | None = None) -> Outputs:
    node.require(node.shape(x, 0, -1), "equal", node.shape(y, 0, -1), "the operands must have the same batch sizes")
    features = node.vector([node.size(x, -1), node.size(y, -1)])
    node.require(features, "equal", node.shape(weight, 1), "the operands must have the weight's features")
    product = node.one("einsum", x, weight, y, equation="...i,oij,...j->...o")
    return node.one("add", product, bias) if bias else product


@aten("linalg_cross")
def _cross(node: Node, x: Value, y: Value, dim: int = -1) -> Outputs:
    for operand in (x, y):
        node.require(node.size(operand, dim), "equal", 3, "a cross product is of vectors of 3 elements")

    def term(first: list[int], second: list[int]) -> Value:
        return node.one("mul", node.one("gather", x, first, axis=dim), node.one("gather", y, second, axis=dim))

    return node.one("sub", term([1, 2, 0], [2, 0, 1]), term([2, 0, 1], [1, 2, 0]))


@aten("scaled_dot_product_attention")
def _attention(
    node: Node,
    query: Value,
    key: Value,
    value: Value,
    attn_mask: Value | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: Number | None = None,
    enable_gqa: bool = False,
) -> Outputs:
    """Batches and heads broadcast, which they do not in `sym.attention`. A query that may see no key gives zeros."""
    dtype = node.dtype(query)
    working = promoted(dtype, "float32")
    query_rank = node.rank(query)
    result_rank = max(map(node.rank, (query, key, value)))
    if enable_gqa:
        key, value = (_for_each_head(node, x, node.size(query, -3)) for x in (key, value))
    query, key, value = (node.cast(x, working) for x in (query, key, value))
    if scale is None:
        scale = node.one("rsqrt", node.cast(node.size(query, -1), "float64"))
    scores = node.one("matmul", node.scaled(query, scale), node.one("transpose_matrices", key))
    if is_causal:
        is_seen = node.one("trilu", node.full(node.shape(scores, -2), True, "bool"), upper=False)
        scores = node.one("where", is_seen, scores, -math.inf)
    if attn_mask:
        mask = node.one("broadcast_to", attn_mask, node.shape(scores))
        if node.dtype(attn_mask) == "bool":
            scores = node.one("where", mask, scores, -math.inf)
        else:
            scores = node.one("add", scores, node.cast(mask, working))
    is_blind = node.one("equal", node.one("reduce_max", scores, [-1], keepdims=True), -math.inf)
    weights = node.one("where", is_blind, 0, node.one("softmax", node.one("where", is_blind, 0, scores)))
    if dropout_p:
        weights, _ = drop(node, weights, dropout_p)
    result = node.one("matmul", weights, value)
    # If an operand is empty, ATen's result has the query's batch axes, whatever the others broadcast them to.
    is_filled = node.one("greater", node.vector([node.one("element_count", x) for x in (query, key, value)]), 0)
    is_fine = node.one("reduce_all", is_filled)
    if query_rank == result_rank:
        is_kept = node.one("equal", node.shape(query, 0, -2), node.shape(result, 0, -2))
        is_fine = node.one("logical_or", is_fine, is_kept)
    node.add("demand", is_fine, what="a query cannot be broadcast where an operand is empty")
    return result if dtype == working else node.cast(result, dtype)


def _for_each_head(node: Node, x: Value, heads: Value) -> Value:
    groups = node.size(x, -3)
    node.require(node.one("mod", heads, groups), "equal", 0, "the query's heads must divide among the key's")
    return repeat_each(node, x, node.axis(x, -3), node.one("floor_div", heads, groups))


@aten("cdist", "_cdist_forward")
def _cdist(node: Node, x: Value, y: Value, p: float = 2) -> Value:
    node.require(node.size(x, -1), "equal", node.size(y, -1), "the points must have as many coordinates")
    differences = node.one("sub", node.one("unsqueeze", x, [-2]), node.one("unsqueeze", y, [-3]))
    # With one more coordinate, points that have none are at a distance of 0.
    return norm(node, node.one("pad", differences, [0, 1], None, [-1]), p, [-1])


@aten("pdist", "_pdist_forward")
def _pdist(node: Node, x: Value, p: float = 2) -> Outputs:
    rows = node.size(x, 0)
    is_pair = node.one("trilu", node.full(node.vector([rows, rows]), True, "bool"), 1)
    count = node.one("floor_div", node.one("mul", rows, node.one("sub", rows, 1)), 2)
    _, pairs = node.add("top_k", node.one("flatten", is_pair), node.vector([count]))
    return node.one("gather", node.one("flatten", _cdist(node, x, x, p)), pairs)


@aten("pairwise_distance")
def _pairwise_distance(
    node: Node, x: Value, y: Value, p: float = 2, eps: float = 1e-6, keepdim: bool = False
) -> Outputs:
    differences = node.one("add", node.one("sub", *node.promote(x, y, inexact=True)), eps)
    return norm(node, differences, p, [-1], keepdim)


@aten("cosine_similarity")
def _cosine_similarity(node: Node, x: Value, y: Value, dim: int = 1, eps: float = 1e-8) -> Outputs:
    axes = [dim] if node.rank(x) or node.rank(y) else []
    spread = node.add("broadcast_tensors", *node.promote(x, y))
    units = (node.one("div", z, node.one("maximum", norm(node, z, 2, axes, True), eps)) for z in spread)
    return node.one("reduce_sum", node.one("mul", *units), axes)
