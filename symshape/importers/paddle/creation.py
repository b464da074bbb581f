"""Ops that make tensors from numbers and sizes."""

from __future__ import annotations

from math import prod

import numpy as np
from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, translates


def result_dtype(node: Node) -> str:
    return node.dtype() or "float32"


def listed_values(node: Node, dtype: str) -> SSAValue:
    """Return the constant that the `values` and `shape` attributes spell out."""
    listed = node.attribute("values", kind=tuple)
    if None in listed:  # NumPy would make it a NaN
        node.unknown("with values that are not numbers")
    values = np.array(listed, object)
    return node.constant(values.reshape(node.integer_list("shape")), dtype)


@translates("full")
def _full(node: Node) -> Outputs:
    shape = node.integer_list("shape")
    value = node.number("value")
    if prod(shape) == 1:
        return node.constant(np.full(shape, value), result_dtype(node))
    return node.one("full", shape, node.constant(value, result_dtype(node)))


@translates("full_int_array")
def _full_int_array(node: Node) -> Outputs:
    return node.constant(node.integer_list("value"), node.dtype() or "int64")


@translates("assign_value")
def _assign_value(node: Node) -> Outputs:
    return listed_values(node, result_dtype(node))


@translates("full_with_tensor")
def _full_with_tensor(node: Node) -> Outputs:
    return node.one("full", node.vector(1), node.scalar(0, result_dtype(node)))


@translates("full_like", "fill")
def _full_like(node: Node) -> Outputs:
    return node.one("full", node.one("shape_of", node.input(0)), node.scalar(1, node.dtype() or node.input(0)))


@translates("full_batch_size_like")
def _full_batch_size_like(node: Node) -> Outputs:
    return node.one("full", shape_with_batch(node), node.constant(node.number("value"), result_dtype(node)))


def shape_with_batch(node: Node) -> SSAValue:
    sizes = list(map(node.constant, node.integer_list("shape")))
    sizes[node.integer("output_dim_idx")] = node.size(node.input(0), node.integer("input_dim_idx"))
    return node.one("stack", *sizes)


@translates("empty")
def _empty(node: Node) -> Outputs:
    return node.one("full", node.vector(0), node.constant(0, result_dtype(node)))


@translates("empty_like")
def _empty_like(node: Node) -> Outputs:
    zeros = node.filled_like(node.input(0), 0)
    return node.one("cast", zeros, to=node.dtype()) if node.dtype() else zeros


@translates("arange")
def _arange(node: Node) -> Outputs:
    return node.one("arange", *(node.scalar(position, node.dtype() or node.input(0)) for position in range(3)))


@translates("range_v2")
def _range(node: Node) -> Outputs:
    """The end is included, if a step lands on it."""
    dtype = result_dtype(node)
    start, end, step = (node.scalar(position, dtype) for position in range(3))
    steps = node.one("cast", node.one("div", node.one("sub", end, start), step), to="int64")
    places = node.one("cast", node.one("arange", 0, node.one("add", steps, 1), 1), to=dtype)
    return node.one("add", start, node.one("mul", places, step))


@translates("linspace", "logspace")
def _linspace(node: Node) -> Outputs:
    start = node.scalar(0, "float64")
    stop = node.scalar(1, "float64")
    count = node.scalar(2, "int64")
    gaps = node.one("cast", node.one("maximum", node.one("sub", count, 1), 1), to="float64")
    step = node.one("div", node.one("sub", stop, start), gaps)
    offsets = node.one("mul", node.one("cast", node.one("arange", 0, count, 1), to="float64"), step)
    points = node.one("add", start, offsets)
    if node.op_type == "logspace":
        node.demand_elements(points)
        points = node.one("pow", node.scalar(3, "float64"), points)
    return node.one("cast", points, to=result_dtype(node))


@translates("eye")
def _eye(node: Node) -> Outputs:
    rows = node.scalar(0, "int64")
    columns = rows if node.elements(1) == [-1] else node.scalar(1, "int64")
    shape = node.one("stack", rows, columns)
    return node.one("eye_like", node.one("full", shape, node.constant(0, result_dtype(node))))


@translates("one_hot")
def _one_hot(node: Node) -> Outputs:
    return node.one("one_hot", node.input(0), node.scalar(1, "int64"), node.constant([0, 1], "float32"))


@translates("sequence_mask")
def _sequence_mask(node: Node) -> Outputs:
    lengths = node.one("cast", node.input(0), to="int64")
    longest = node.one("reduce_max", lengths) if node.elements(1) == [-1] else node.scalar(1, "int64")
    inside = node.one("less", node.one("arange", 0, longest, 1), node.one("unsqueeze", lengths, [-1]))
    return node.one("cast", inside, to=node.string("out_dtype"))
