"""Ops that draw random numbers."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.creation import result_dtype, shape_with_batch
from symshape.importers.paddle.node import Node, Outputs, plain, shape_rule, translates
from symshape.ir import Context, Tensor

plain("bernoulli", "bernoulli")
plain("gaussian_inplace", "random_normal_like", "mean", scale="std")
plain("uniform_inplace", "random_uniform_like", low="min", high="max")


@translates("randint")
def _randint(node: Node) -> Outputs:
    bounds = {name: node.integer(name) for name in ("low", "high")}
    drawn = node.one("random_uniform", node.vector(0), dtype="float64", **bounds)
    return node.one("cast", node.one("floor", drawn), to=node.dtype() or "int64")


@translates("gaussian")
def _gaussian(node: Node) -> Outputs:
    mean = node.number("mean")
    scale = node.number("std")
    return node.one("random_normal", node.vector(0), dtype=result_dtype(node), mean=mean, scale=scale)


@translates("uniform")
def _uniform(node: Node) -> Outputs:
    unit = node.one("random_uniform", node.vector(0), dtype=result_dtype(node))
    low = node.scalar(1, unit)
    high = node.scalar(2, unit)
    return node.one("add", low, node.one("mul", unit, node.one("sub", high, low)))


@translates("uniform_random_batch_size_like")
def _uniform_like_batch(node: Node) -> Outputs:
    bounds = {"low": node.number("min"), "high": node.number("max")}
    return node.one("random_uniform", shape_with_batch(node), dtype=result_dtype(node), **bounds)


@translates("random")
def _random(node: Node) -> Outputs:
    x = node.input(0)
    drawn = node.one("random_uniform_like", x, dtype="float64", low=node.integer("from"), high=node.integer("to"))
    return node.one("cast_like", node.one("floor", drawn), x)


def _exponentials(node: Node) -> SSAValue:
    """Return a draw with mean 1 for each element of the first input."""
    x = node.input(0)
    unit = node.one("random_uniform_like", x, dtype="float64")
    return node.one("cast_like", node.one("neg", node.one("log1p", node.one("neg", unit))), x)


@translates("exponential")
def _exponential(node: Node) -> Outputs:
    return node.one("div", _exponentials(node), node.number("lam"))


@translates("gumbel_softmax")
def _gumbel_softmax(node: Node) -> Outputs:
    noisy = node.one("sub", node.input(0), node.one("log", _exponentials(node)))
    logits = node.one("div", noisy, node.number("temperature"))
    choose = "hardmax" if node.flag("hard") else "softmax"
    return node.along_axis(lambda x: node.add(choose, x, axis=node.integer("axis")), logits)


@translates("multinomial")
def _multinomial(node: Node) -> Outputs:
    """Without replacement, the classes race: each arrives after an exponential time, at the rate of its weight."""
    weights = node.input(0)
    if not node.flag("replacement"):
        return node.add("top_k", node.one("div", weights, _exponentials(node)), node.vector(1), axis=-1)[1]
    totals = node.one("cumsum", node.one("cast", weights, to="float64"), -1)
    shape = node.one("concat", node.one("shape_of", weights, end=-1), node.vector(1))
    unit = node.one("random_uniform", shape, dtype="float64")
    return node.one(
        "searchsorted", totals, node.one("mul", unit, node.one("gather", totals, [-1], axis=-1)), right=True
    )


def _permutation(node: Node, shape: SSAValue) -> SSAValue:
    return node.one("argsort", node.one("random_uniform", shape, dtype="float64"))


@translates("randperm")
def _randperm(node: Node) -> Outputs:
    return node.one("cast", _permutation(node, node.shape(node.integer("n"))), to=node.dtype() or "int64")


@translates("shuffle_batch")
def _shuffle_batch(node: Node) -> Outputs:
    rows = node.one("as_matrix", node.input(0), axis=-1)
    order = _permutation(node, node.one("shape_of", rows, end=1))
    return [node.one("reshape", node.one("gather", rows, order), node.one("shape_of", node.input(0))), order]


@shape_rule("poisson", "standard_gamma", "dirichlet")
def _by_parameter(cx: Context, parameter: Tensor) -> Tensor:
    return Tensor(parameter.dtype, parameter.dims)


@shape_rule("binomial")
def _binomial(cx: Context, count: Tensor, chance: Tensor) -> Tensor:
    return Tensor("int64", cx.same_shape(count.shape, chance.shape))


@shape_rule("truncated_gaussian_random")
def _truncated_gaussian(cx: Context, *, shape: tuple[int, ...] = (), dtype: str = "float32") -> Tensor:
    cx.check(min(shape, default=0) >= 0, "a size cannot be negative")
    return Tensor(dtype, shape)
