"""Ops that read shapes, change them, or join and split tensors."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.errors import InputError
from symshape.importers.paddle.node import Node, Results, translates

_PAD_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}


@translates("shape64")
def _shape64(node: Node) -> Results:
    return node.emit("shape_of", node[0])


@translates("shape")
def _shape(node: Node) -> Results:
    return node.emit("cast", node.emit("shape_of", node[0]), to="int32")


@translates("numel")
def _numel(node: Node) -> Results:
    return node.emit("element_count", node[0])


@translates("reshape")
def _reshape(node: Node) -> Results:
    return node.emit("reshape", node[0], node.vector(1), copy_zero=True)


@translates("flatten")
def _flatten(node: Node) -> Results:
    return node.emit("flatten", node[0], start=node.attribute("start_axis", int), end=node.attribute("stop_axis", int))


@translates("squeeze")
def _squeeze(node: Node) -> Results:
    axes = node.fixed(1, "axes")
    return node.emit("squeeze_ones", node[0], axes=axes) if axes else node.emit("squeeze", node[0])


@translates("unsqueeze")
def _unsqueeze(node: Node) -> Results:
    x = node[0]
    for axis in node.fixed(1, "axes"):  # each counts in the shape that the one before it gave
        x = node.emit("unsqueeze", x, [axis])
    return x


@translates("transpose")
def _transpose(node: Node) -> Results:
    return node.emit("transpose", node[0], perm=node.integers("perm"))


@translates("flip")
def _flip(node: Node) -> Results:
    return node.emit("flip", node[0], axes=node.integers("axis"))


@translates("roll")
def _roll(node: Node) -> Results:
    return node.emit("roll", node[0], node.vector(1), axes=node.integers("axis") or None)


@translates("expand")
def _expand(node: Node) -> Results:
    return node.emit("broadcast_to", node[0], node.vector(1))


@translates("expand_as")
def _expand_as(node: Node) -> Results:
    shape = node.emit("shape_of", node[1]) if node.has(1) else node.integers("target_shape")
    return node.emit("broadcast_to", node[0], shape)


@translates("broadcast_tensors")
def _broadcast_tensors(node: Node) -> Results:
    return [list(node.emit_all("broadcast_tensors", *node.tensors(0)))]


@translates("meshgrid")
def _meshgrid(node: Node) -> Results:
    vectors = [node.emit("flatten", vector) for vector in node.tensors(0)]
    shape, axes = node.emit("concat", *(node.emit("shape_of", vector) for vector in vectors)), range(len(vectors))
    lifted = (node.emit("unsqueeze", vectors[axis], [other for other in axes if other != axis]) for axis in axes)
    return [[node.emit("broadcast_to", vector, shape) for vector in lifted]]


@translates("tile")
def _tile(node: Node) -> Results:
    """The shorter of the shape and the repeats gets leading 1s."""
    x, rank = node[0], len(node.op.results[0].type.dims)
    if rank > node.rank(0):
        x = node.emit("unsqueeze", x, range(rank - node.rank(0)))
    padded = node.emit("concat", [1] * rank, node.vector(1))
    return node.emit("tile", x, node.emit("gather", padded, range(-rank, 0)))


@translates("repeat_interleave")
def _repeat_interleave(node: Node) -> Results:
    axis, repeats = node.attribute("axis", int), node.attribute("repeats", int)
    places = node.emit("arange", 0, node.emit("mul", node.size(node[0], axis), repeats), 1)
    return node.emit("gather", node[0], node.emit("floor_div", places, repeats), axis=axis)


@translates("concat")
def _concat(node: Node) -> Results:
    return node.emit("concat", *node.tensors(0), axis=node.axis(1))


@translates("stack")
def _stack(node: Node) -> Results:
    return node.emit("stack", *node.tensors(0), axis=node.attribute("axis", int))


def _parts(node: Node) -> int:
    if not (count := len(node.op.results[0].type.items)):
        raise InputError("its result must be a list of tensors")
    return count


@translates("split")
def _split(node: Node) -> Results:
    sizes, axis, known = node.vector(1), node.axis(2), node.known(1)
    if known is None or -1 in known:
        given = node.emit("reduce_sum", node.emit("maximum", sizes, 0))
        sizes = node.emit(
            "where", node.emit("equal", sizes, -1), node.emit("sub", node.size(node[0], axis), given), sizes
        )
    return [list(node.emit_all("split", node[0], sizes, parts=_parts(node), axis=axis))]


@translates("split_with_num")
def _split_with_num(node: Node) -> Results:
    return [list(node.emit_all("split", node[0], parts=_parts(node), axis=node.axis(1)))]


@translates("unbind", "unstack")
def _unbind(node: Node) -> Results:
    axis, count = node.attribute("axis", int), _parts(node)
    parts = node.emit_all("split", node[0], [1] * count, parts=count, axis=axis)
    return [[node.emit("squeeze", part, [axis]) for part in parts]]


@translates("pad")
def _pad(node: Node) -> Results:
    amounts = node.integers("paddings")
    return node.emit("pad", node[0], amounts[::2] + amounts[1::2], node.scalar(1, node[0]))


@translates("pad3d")
def _pad3d(node: Node) -> Results:
    """The amounts are pairs, from the last spatial axis to the first."""
    mode, amounts = _PAD_MODES[node.attribute("mode", str)], node.emit("gather", node.vector(1), [4, 2, 0, 5, 3, 1])
    value = node.emit("cast_like", node.number(node.attribute("pad_value", float)), node[0])
    return node.emit("pad", node[0], amounts, value, [1, 2, 3] if node.channels_last else [2, 3, 4], mode=mode)


@translates("pixel_shuffle")
def _pixel_shuffle(node: Node) -> Results:
    x, block = node.channels_first(node[0]), node.attribute("upscale_factor", int)
    return node.in_own_layout(node.emit("depth_to_space", x, block=block, order="CRD"))


@translates("pixel_unshuffle")
def _pixel_unshuffle(node: Node) -> Results:
    x, block = node.channels_first(node[0]), node.attribute("downscale_factor", int)
    return node.in_own_layout(node.emit("space_to_depth", x, block=block, order="CRD"))


def _channel_table(node: Node, axis: int, shape: list[int]) -> SSAValue:
    """Return the numbers of the channels, laid out as a matrix."""
    return node.emit("reshape", node.emit("arange", 0, node.size(node[0], axis), 1), shape)


@translates("channel_shuffle")
def _channel_shuffle(node: Node) -> Results:
    axis = -1 if node.channels_last else 1
    order = node.emit("transpose", _channel_table(node, axis, [node.attribute("groups", int), -1]))
    return node.emit("gather", node[0], node.emit("flatten", order), axis=axis)


@translates("maxout")
def _maxout(node: Node) -> Results:
    axis = node.attribute("axis", int)
    grouped = node.emit("gather", node[0], _channel_table(node, axis, [-1, node.attribute("groups", int)]), axis=axis)
    return node.emit("reduce_max", grouped, [axis if axis < 0 else axis + 1])
