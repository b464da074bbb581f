"""Ops that read shapes, change them, or join and split tensors."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.dims import MAX_SIZE
from symshape.errors import InputError
from symshape.importers.paddle.node import Node, Outputs, plain, translates

_PAD_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}

plain("flatten", "flatten", start="start_axis", end="stop_axis")
plain("flip", "flip", axes="axis")
plain("numel", "element_count")
plain("shape64", "shape_of")
plain("transpose", "transpose", "perm")
plain("trans_layout", "transpose", "perm")


@translates("shape")
def _shape(node: Node) -> Outputs:
    return node.one("cast", node.one("shape_of", node.input(0)), to="int32")


@translates("reshape")
def _reshape(node: Node) -> Outputs:
    return node.one("reshape", node.input(0), node.vector(1), copy_zero=True)


@translates("squeeze")
def _squeeze(node: Node) -> Outputs:
    axes = node.fixed(1, "axes")
    return node.one("squeeze_ones", node.input(0), axes=axes) if axes else node.one("squeeze", node.input(0))


@translates("unsqueeze")
def _unsqueeze(node: Node) -> Outputs:
    x = node.input(0)
    for axis in node.fixed(1, "axes"):  # each counts in the shape that the one before it gave
        x = node.one("unsqueeze", x, [axis])
    return x


@translates("reverse")
def _reverse(node: Node) -> Outputs:
    return node.one("flip", node.input(0), axes=node.fixed(1, "axes"))


@translates("is_empty")
def _is_empty(node: Node) -> Outputs:
    return node.one("equal", node.one("element_count", node.input(0)), 0)


@translates("roll")
def _roll(node: Node) -> Outputs:
    return node.one("roll", node.input(0), node.vector(1), axes=node.integer_list("axis") or None)


@translates("expand")
def _expand(node: Node) -> Outputs:
    return node.one("broadcast_to", node.input(0), node.vector(1))


@translates("expand_as")
def _expand_as(node: Node) -> Outputs:
    shape = node.one("shape_of", node.input(1)) if node.has(1) else node.integer_list("target_shape")
    return node.one("broadcast_to", node.input(0), shape)


@translates("broadcast_tensors")
def _broadcast_tensors(node: Node) -> Outputs:
    return [list(node.add("broadcast_tensors", *node.input_list(0)))]


@translates("meshgrid")
def _meshgrid(node: Node) -> Outputs:
    vectors = [node.one("flatten", vector) for vector in node.input_list(0)]
    shape = node.one("concat", *(node.one("shape_of", vector) for vector in vectors))
    grids = []
    for axis, vector in enumerate(vectors):
        lifted = node.one("unsqueeze", vector, [other for other in range(len(vectors)) if other != axis])
        grids.append(node.one("broadcast_to", lifted, shape))
    return [grids]


@translates("tile")
def _tile(node: Node) -> Outputs:
    """The shorter of the shape and the repeats gets leading 1s."""
    repeats = node.vector(1)
    x = node.one("expand", node.input(0), node.filled_like(repeats, 1))
    padded = node.one("concat", node.filled_like(node.one("shape_of", x), 1), repeats)
    return node.one("tile", x, node.one("slice", padded, node.one("shape_of", repeats), [MAX_SIZE]))


@translates("repeat_interleave")
def _repeat_interleave(node: Node) -> Outputs:
    axis = node.integer("axis")
    repeats = node.integer("repeats")
    places = node.one("arange", 0, node.one("mul", node.size(node.input(0), axis), repeats), 1)
    return node.one("gather", node.input(0), node.one("floor_div", places, repeats), axis=axis)


@translates("concat")
def _concat(node: Node) -> Outputs:
    return node.one("concat", *node.input_list(0), axis=node.axis(1))


@translates("stack")
def _stack(node: Node) -> Outputs:
    return node.one("stack", *node.input_list(0), axis=node.integer("axis"))


def _parts(node: Node) -> int:
    if not (count := len(node.op.results[0].type.items)):
        raise InputError("its result must be a list of tensors")
    return count


@translates("split")
def _split(node: Node) -> Outputs:
    """A size of -1 takes the rest."""
    sizes = node.vector(1)
    axis = node.axis(2)
    known = node.elements(1)
    if known is None or -1 in known:
        given = node.one("reduce_sum", node.one("maximum", sizes, 0))
        rest = node.one("sub", node.size(node.input(0), axis), given)
        sizes = node.one("where", node.one("equal", sizes, -1), rest, sizes)
    return [list(node.add("split", node.input(0), sizes, parts=_parts(node), axis=axis))]


@translates("split_with_num")
def _split_with_num(node: Node) -> Outputs:
    return [list(node.add("split", node.input(0), parts=_parts(node), axis=node.axis(1)))]


@translates("unbind", "unstack")
def _unbind(node: Node) -> Outputs:
    axis = node.integer("axis")
    count = _parts(node)
    parts = node.add("split", node.input(0), [1] * count, parts=count, axis=axis)
    return [[node.one("squeeze", part, [axis]) for part in parts]]


@translates("pad")
def _pad(node: Node) -> Outputs:
    amounts = node.integer_list("paddings")
    return node.one("pad", node.input(0), amounts[::2] + amounts[1::2], node.scalar(1, node.input(0)))


@translates("pad3d")
def _pad3d(node: Node) -> Outputs:
    """The amounts are pairs, from the last spatial axis to the first."""
    amounts = node.one("gather", node.vector(1), [4, 2, 0, 5, 3, 1])
    mode = _PAD_MODES[node.string("mode")]
    x = node.input(0)
    axes = node.spatial_axes(3)
    if mode != "constant":  # an empty axis has nothing to repeat, and Paddle pads it with the constant
        sizes = node.one("gather", node.one("shape_of", x), [*axes] * 2)
        repeated = node.one("mul", amounts, node.one("minimum", sizes, 1))
        if mode == "reflect":
            fits = node.one("logical_or", node.one("less", amounts, sizes), node.one("equal", sizes, 0))
            node.add("demand", fits, what="a reflection must be shorter than its axis")
        x = node.one("pad", x, repeated, None, axes, mode=mode)
        amounts = node.one("sub", amounts, repeated)
    return node.one("pad", x, amounts, node.number("pad_value"), axes)


@translates("pixel_shuffle")
def _pixel_shuffle(node: Node) -> Outputs:
    x = node.channels_first(node.input(0))
    return node.in_own_layout(node.one("depth_to_space", x, block=node.integer("upscale_factor"), order="CRD"))


@translates("pixel_unshuffle")
def _pixel_unshuffle(node: Node) -> Outputs:
    x = node.channels_first(node.input(0))
    return node.in_own_layout(node.one("space_to_depth", x, block=node.integer("downscale_factor"), order="CRD"))


def _channel_table(node: Node, axis: int, shape: list[int]) -> SSAValue:
    """Return the numbers of the channels, laid out as a matrix."""
    return node.one("reshape", node.one("arange", 0, node.size(node.input(0), axis), 1), shape)


@translates("channel_shuffle", "shuffle_channel")
def _channel_shuffle(node: Node) -> Outputs:
    axis = -1 if node.channels_last else 1
    groups = node.integer("groups" if node.op_type == "channel_shuffle" else "group")
    order = node.one("transpose", _channel_table(node, axis, [groups, -1]))
    return node.one("gather", node.input(0), node.one("flatten", order), axis=axis)


@translates("temporal_shift")
def _temporal_shift(node: Node) -> Outputs:
    """A first share of the channels comes from the segment before, and a second from the one after."""
    x = node.channels_first(node.input(0))
    segments = node.integer("seg_num")
    clips = node.shape(node.one("floor_div", node.size(x, 0), segments), segments)
    node.demand_equal(node.one("mod", node.size(x, 0), segments), 0, "the batch must divide into segments")
    padded = node.one("reshape", x, node.one("concat", clips, node.one("shape_of", x, start=1)))
    padded = node.one("pad", padded, [1, 1], None, [1])
    earlier, shifted, later = (node.one("slice", padded, [start], [start + segments], [1]) for start in range(3))
    share = node.one("mul", node.one("cast", node.size(x, 1), to="float32"), node.number("shift_ratio"))
    counts = node.one("cast", node.one("unsqueeze", node.one("add", node.places(x, 1), 1), [1, 2]), to="float32")
    shifted = node.one("where", node.one("less_equal", counts, node.one("mul", share, 2)), later, shifted)
    shifted = node.one("where", node.one("less_equal", counts, share), earlier, shifted)
    return node.in_own_layout(node.one("reshape", shifted, node.one("shape_of", x)))


@translates("maxout")
def _maxout(node: Node) -> Outputs:
    axis = node.integer("axis")
    grouped = node.one("gather", node.input(0), _channel_table(node, axis, [-1, node.integer("groups")]), axis=axis)
    return node.one("reduce_max", grouped, [axis if axis < 0 else axis + 1])
