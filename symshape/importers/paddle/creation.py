"""Ops that make tensors from numbers and sizes."""

from __future__ import annotations

from math import prod

import numpy as np
from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Results, translates


def _dtype(node: Node) -> str:
    return node.dtype or "float32"


def listed_values(node: Node, dtype: str) -> SSAValue:
    """Return the constant that the `values` and `shape` attributes spell out."""
    return node.constant(np.array(node.attribute("values", tuple), object).reshape(node.integers("shape")), dtype)


@translates("full")
def _full(node: Node) -> Results:
    shape, value = node.integers("shape"), node.attribute("value", float)
    if prod(shape) == 1:
        return node.constant(np.full(shape, value), _dtype(node))
    return node.emit("full", shape, node.constant(value, _dtype(node)))


@translates("full_int_array")
def _full_int_array(node: Node) -> Results:
    return node.constant(node.integers("value"), node.dtype or "int64")


@translates("assign_value")
def _assign_value(node: Node) -> Results:
    return listed_values(node, _dtype(node))


@translates("full_with_tensor")
def _full_with_tensor(node: Node) -> Results:
    return node.emit("full", node.vector(1), node.scalar(0, _dtype(node)))


@translates("full_like")
def _full_like(node: Node) -> Results:
    return node.emit("full", node.emit("shape_of", node[0]), node.scalar(1, node.dtype or node[0]))


@translates("full_batch_size_like")
def _full_batch_size_like(node: Node) -> Results:
    sizes = list(map(node.number, node.integers("shape")))
    sizes[node.attribute("output_dim_idx", int)] = node.size(node[0], node.attribute("input_dim_idx", int))
    return node.emit("full", node.emit("stack", *sizes), node.constant(node.attribute("value", float), _dtype(node)))


@translates("empty")
def _empty(node: Node) -> Results:
    return node.emit("full", node.vector(0), node.constant(0, _dtype(node)))


@translates("empty_like")
def _empty_like(node: Node) -> Results:
    zeros = node.filled_like(node[0], 0)
    return node.emit("cast", zeros, to=node.dtype) if node.dtype else zeros


@translates("arange")
def _arange(node: Node) -> Results:
    return node.emit("arange", *(node.scalar(position, node.dtype or node[0]) for position in range(3)))


@translates("linspace")
def _linspace(node: Node) -> Results:
    start, stop, count = node.scalar(0, "float64"), node.scalar(1, "float64"), node.scalar(2, "int64")
    gaps = node.emit("cast", node.emit("maximum", node.emit("sub", count, 1), 1), to="float64")
    step = node.emit("div", node.emit("sub", stop, start), gaps)
    offsets = node.emit("mul", node.emit("cast", node.emit("arange", 0, count, 1), to="float64"), step)
    return node.emit("cast", node.emit("add", start, offsets), to=_dtype(node))


@translates("eye")
def _eye(node: Node) -> Results:
    rows = node.scalar(0, "int64")
    shape = node.emit("stack", rows, rows if node.known(1) == [-1] else node.scalar(1, "int64"))
    return node.emit("eye_like", node.emit("full", shape, node.constant(0, _dtype(node))))


@translates("one_hot")
def _one_hot(node: Node) -> Results:
    return node.emit("one_hot", node[0], node.scalar(1, "int64"), node.constant([0, 1], "float32"))


@translates("sequence_mask")
def _sequence_mask(node: Node) -> Results:
    lengths = node.emit("cast", node[0], to="int64")
    longest = node.emit("reduce_max", lengths) if node.known(1) == [-1] else node.scalar(1, "int64")
    inside = node.emit("less", node.emit("arange", 0, longest, 1), node.emit("unsqueeze", lengths, [-1]))
    return node.emit("cast", inside, to=node.attribute("out_dtype", str))


@translates("randint")
def _randint(node: Node) -> Results:
    low, high = node.attribute("low", int), node.attribute("high", int)
    drawn = node.emit("random_uniform", node.vector(0), dtype="float64", low=low, high=high)
    return node.emit("cast", node.emit("floor", drawn), to=node.dtype or "int64")


@translates("gaussian")
def _gaussian(node: Node) -> Results:
    mean, scale = node.attribute("mean", float), node.attribute("std", float)
    return node.emit("random_normal", node.vector(0), dtype=_dtype(node), mean=mean, scale=scale)


@translates("uniform")
def _uniform(node: Node) -> Results:
    unit = node.emit("random_uniform", node.vector(0), dtype=_dtype(node))
    low, high = node.scalar(1, unit), node.scalar(2, unit)
    return node.emit("add", low, node.emit("mul", unit, node.emit("sub", high, low)))
