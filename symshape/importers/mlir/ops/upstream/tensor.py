"""The `tensor` dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.mlir.node import Node, Outputs, plain, translates
from symshape.importers.mlir.ops.upstream.elementwise import POINTWISE
from symshape.importers.mlir.ops.upstream.indices import Index, counter, folded, is_pointwise, merged, vector

plain("tensor.cast", "identity")
plain("tensor.concat", "concat", axis="dim")
plain("tensor.extract", "gather_at")
POINTWISE.update(("tensor.extract", "tensor.dim", "tensor.rank"))


@translates("tensor.dim", "shape.dim")
def _dim(node: Node) -> Outputs:
    if any(axis < 0 for axis in node.elements(1) or ()):
        raise InputError("the axis cannot be negative")
    return node.one("gather", node.one("shape_of", node.input(0)), node.input(1))


@translates("tensor.rank")
def _rank(node: Node) -> Outputs:
    return node.count_axes(node.input(0))


def _result_sizes(node: Node, dynamic: Sequence[SSAValue]) -> list[Index]:
    if len(dynamic) != node.result_sizes().count(None):
        raise InputError("it needs one operand for each dynamic size")
    return merged(node.result_sizes(), iter(dynamic))


@translates("tensor.empty")
def _empty(node: Node) -> Outputs:
    return node.one("full", vector(node, _result_sizes(node, node.inputs)), node.constant(0, node.result_dtype()))


@translates("tensor.splat")
def _splat(node: Node) -> Outputs:
    return node.one("full", vector(node, _result_sizes(node, node.inputs[1:])), node.input(0))


def _by_position(node: Node, sizes: Sequence[Index]) -> SSAValue:
    """Return what the region yields for each position, which is still to be broadcast."""
    if not is_pointwise(node.region()):
        node.unknown("with such a region")
    counters = [counter(node, size, axis, len(sizes)) for axis, size in enumerate(sizes)]
    (elements,) = node.inline_as_one(node.region(), *counters)
    return elements


@translates("tensor.generate")
def _generate(node: Node) -> Outputs:
    sizes = _result_sizes(node, node.inputs)
    shape = _checked(node, vector(node, sizes))
    return node.one("broadcast_to", _by_position(node, sizes), shape)


@translates("tensor.from_elements")
def _from_elements(node: Node) -> Outputs:
    shape = vector(node, _result_sizes(node, ()))
    if not node.inputs:
        return node.one("full", shape, node.constant(0, node.result_dtype()))
    return node.one("reshape", node.one("stack", *node.inputs), shape)


@translates("tensor.insert")
def _insert(node: Node) -> Outputs:
    position = node.inputs[2:]
    ones = [1] * len(position)
    return node.one("put_block", node.input(1), node.one("reshape", node.input(0), ones), vector(node, position), ones)


def _checked(node: Node, shape: SSAValue) -> SSAValue:
    """Return sizes of which none may be negative. One that is read at run time gets the symbol of its other uses."""
    return node.one("shape_of", node.one("full", shape, False))


@translates("tensor.reshape")
def _reshape(node: Node) -> Outputs:
    return node.one("reshape", node.input(0), _checked(node, node.input(1)))


def _groups(node: Node, rank: int) -> tuple[tuple[int, ...], ...]:
    groups: tuple[tuple[int, ...], ...] = node.attribute("reassociation", kind=tuple)
    if groups and (not all(groups) or [axis for group in groups for axis in group] != list(range(rank))):
        raise InputError(f"its groups must list the {rank} axes in order")
    return groups


@translates("tensor.collapse_shape")
def _collapse_shape(node: Node) -> Outputs:
    x = node.input(0)
    if not (groups := _groups(node, node.rank_of(0))):
        return node.one("reshape", x, [])
    for group in reversed(groups):
        if len(group) > 1:
            x = node.one("flatten", x, start=group[0], end=group[-1])
    return x


@translates("tensor.expand_shape")
def _expand_shape(node: Node) -> Outputs:
    x = node.input(0)
    declared = node.result_sizes()
    groups = _groups(node, len(declared))
    if "static_output_shape" in node.attributes:
        sizes = merged(node.integers("static_output_shape"), iter(node.inputs[1:]))
    else:  # in the older form, a group has one dynamic size at most
        rests = [
            node.one("floor_div", node.size(x, axis), folded(node, "mul", [declared[at] or 1 for at in group]))
            for axis, group in enumerate(groups)
            if any(declared[at] is None for at in group)
        ]
        sizes = _result_sizes(node, rests)
    shape = _checked(node, vector(node, sizes))
    parts = [node.one("gather", shape, axis) for axis in range(len(sizes))]
    products = vector(node, [folded(node, "mul", [parts[axis] for axis in group]) for group in groups])
    node.add("same_shapes", x, node.one("full", products, False))
    return node.one("reshape", x, shape)


@translates("tensor.pad")
def _pad(node: Node) -> Outputs:
    x = node.input(0)
    body = node.region()
    pads = vector(node, merged(node.integers("static_low") + node.integers("static_high"), iter(node.inputs[1:])))
    if not any(value in body.arguments for op in body.walk() for value in op.operands):
        (padding,) = node.inline_as_one(body, *[node.constant(0)] * len(body.arguments))
        return node.one("pad", x, pads, padding)
    padded = node.one("pad", x, pads)
    is_inside = node.one("pad", node.one("full", node.one("shape_of", x), True), pads)
    sizes = [node.size(padded, axis) for axis in range(node.rank_of(0))]
    return node.one("where", is_inside, padded, _by_position(node, sizes))


def _block(node: Node, dynamic: Iterator[SSAValue]) -> list[SSAValue]:
    return [vector(node, merged(node.integers(f"static_{part}"), dynamic)) for part in ("offsets", "sizes", "strides")]


def _dropped_axes(node: Node, declared: Sequence[int | None]) -> list[int]:
    """Return the axes of a slice that its type leaves out, which have the static size 1."""
    static = node.integers("static_sizes")
    dropped: list[int] = []
    for axis, size in enumerate(static):
        place = axis - len(dropped)
        if size == 1 and len(static) - len(dropped) > len(declared) and 1 not in declared[place : place + 1]:
            dropped.append(axis)
    return dropped


@translates("tensor.extract_slice")
def _extract_slice(node: Node) -> Outputs:
    part = node.one("take_block", node.input(0), *_block(node, iter(node.inputs[1:])))
    dropped = _dropped_axes(node, node.result_sizes())
    return node.one("squeeze", part, dropped) if dropped else part


@translates("tensor.insert_slice")
def _insert_slice(node: Node) -> Outputs:
    part = node.input(0)
    offsets, sizes, strides = _block(node, iter(node.inputs[2:]))
    if dropped := _dropped_axes(node, node.operand_type(0).sizes or ()):
        part = node.one("unsqueeze", part, dropped)
    node.add("same_shapes", part, node.one("full", sizes, False))
    return node.one("put_block", node.input(1), part, offsets, strides)
