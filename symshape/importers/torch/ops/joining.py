"""Ops that join, repeat, pad or rearrange tensors."""

from collections.abc import Sequence
from functools import reduce

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Number, Size, Value
from symshape.importers.torch.promotion import promoted
from symshape.importers.torch.schemas import aten
from symshape.limits import MAX_RANK

_PAD_MODES = {"reflect": "reflect", "replicate": "edge"}


@aten("cat", "concat", "concatenate", takes_complex=True)
def _cat(node: Node, tensors: Sequence[Value], dim: int = 0) -> Value:
    """An empty vector is skipped, whatever the others' rank and the axis."""
    rank = max(map(node.rank, tensors))
    dtype = node.common_dtype(*tensors)
    joined = []
    for x in tensors:
        if node.rank(x) == 1 and (rank > 1 or dim not in (0, -1)):
            node.require(node.size(x, 0), "equal", 0, "a vector among tensors of another rank must be empty")
        if node.rank(x) != 1 or rank == 1:
            joined.append(node.cast(x, dtype))
    return node.one("concat", *joined, axis=0 if rank == 1 else dim)


@aten("stack", takes_complex=True)
def _stack(node: Node, tensors: Sequence[Value], dim: int = 0) -> Outputs:
    return node.one("stack", *node.promote(*tensors), axis=dim)


@aten("hstack", "vstack", takes_complex=True)
def _stack_on_side(node: Node, tensors: Sequence[Value]) -> Outputs:
    is_vertical = node.op_type == "vstack.default"
    lifted = [_with_rank(node, x, 1 + is_vertical) for x in tensors]
    dtype = reduce(promoted, map(node.dtype, tensors))
    axis = int(not is_vertical and node.rank(tensors[0]) > 1)
    return node.one("concat", *(node.cast(x, dtype) for x in lifted), axis=axis)


def _with_rank(node: Node, x: Value, rank: int) -> Value:
    """Add leading axes, where there are too few."""
    return node.one("unsqueeze", x, range(rank - node.rank(x))) if node.rank(x) < rank else x


def _broadcast(node: Node, tensors: Sequence[Value]) -> list[Value]:
    """They need not have one dtype."""
    node.may_share = node.values()
    widest = tensors[0]
    for x in tensors[1:]:
        widest = node.one("expand", widest, node.shape(x))
    return [node.one("broadcast_to", x, node.shape(widest)) for x in tensors]


@aten("broadcast_tensors", takes_complex=True)
def _broadcast_tensors(node: Node, tensors: Sequence[Value]) -> Outputs:
    return _broadcast(node, tensors)


@aten("meshgrid.default|indexing")
def _meshgrid(node: Node, tensors: Sequence[Value], indexing: str = "ij") -> Outputs:
    axes = list(range(len(tensors)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = []
    for x, axis in zip(tensors, axes, strict=True):
        lines.append(node.one("unsqueeze", node.one("flatten", x), [other for other in axes if other != axis]))
    return _broadcast(node, lines)


@aten("repeat", "tile", takes_complex=True)
def _repeat(node: Node, x: Value, counts: Sequence[Size]) -> Outputs:
    counts = [*[1] * (node.rank(x) - len(counts)), *counts]
    return node.one("tile", _with_rank(node, x, len(counts)), node.vector(counts))


def repeat_each(node: Node, x: Value, axis: int, count: Size) -> Value:
    shape = node.joined(node.shape(x, 0, axis + 1), [count], node.shape(x, axis + 1))
    node.require(count, "greater_equal", 0, "a count cannot be negative")
    spread = node.one("broadcast_to", node.one("unsqueeze", x, [axis + 1]), shape)
    return node.one("flatten", spread, start=axis, end=axis + 1)


@aten("repeat_interleave.self_int|self_Tensor", takes_complex=True)
def _repeat_interleave(
    node: Node, x: Value, counts: Size, dim: int | None = None, output_size: Size | None = None
) -> Value:
    axis = 0 if dim is None else node.axis(x, dim)
    if dim is None:
        x = node.one("flatten", x)
    if isinstance(counts, int) or node.saved(counts).is_number:
        repeated = repeat_each(node, x, axis, counts)
        if output_size is not None:
            node.require(node.size(repeated, axis), "equal", output_size, "the result must have the stated size")
        return repeated
    spread = node.one("broadcast_to", counts, node.vector([node.size(x, axis)]))
    return node.one("gather", x, _repeated_positions(node, spread, output_size), axis=axis)


@aten("repeat_interleave.Tensor")
def _repeated_positions(node: Node, counts: Value, output_size: Size | None = None) -> Value:
    node.require(counts, "greater_equal", 0, "a count cannot be negative")
    ends = node.one("cumsum", node.cast(counts, "int64"), 0)
    total = node.one("reduce_sum", node.cast(counts, "int64"))
    if output_size is not None:
        # Without counts, ATen ignores the stated size.
        stated = node.one("where", node.one("equal", node.size(counts, 0), 0), 0, node.as_value(output_size))
        node.require(total, "equal", stated, "the result must have the stated size")
        total = stated
    return node.one("cast_like", runs_of(node, ends, total), counts)


def runs_of(node: Node, ends: Value, count: Size) -> Value:
    """Return for each of `count` positions how many of the runs have ended, as a vector."""
    marks = node.full(node.vector([count]), 0, "int64")
    marks = node.one("pad", marks, [0, 1])
    marks = node.one("scatter_elements", marks, ends, node.full(node.shape(ends), 1, "int64"), reduction="add")
    return node.cut(node.one("cumsum", marks, 0), 0, 0, -1)


@aten("flip", takes_complex=True)
def _flip(node: Node, x: Value, axes: Sequence[int]) -> Outputs:
    return node.along_axis(x, lambda y: [node.one("flip", y, axes=axes)])


@aten("roll", takes_complex=True)
def _roll(node: Node, x: Value, shifts: Sequence[Size], dims: Sequence[int] = ()) -> Outputs:
    return node.one("roll", x, node.vector(shifts), axes=dims or None)


@aten("tril", "triu", takes_complex=True)
def _triangle(node: Node, x: Value, diagonal: Size = 0) -> Outputs:
    return node.one("trilu", x, diagonal, upper=node.op_type == "triu.default")


def _pad(node: Node, x: Value, amounts: Sequence[Size], value: Value | None = None, mode: str = "constant") -> Value:
    """ATen lists a pair of amounts for each axis, from the last one on."""
    axes = range(-1, -1 - len(amounts) // 2, -1)
    return node.one("pad", x, node.vector([*amounts[::2], *amounts[1::2]]), value, axes, mode=mode)


@aten("constant_pad_nd", takes_complex=True)
def _constant_pad(node: Node, x: Value, amounts: Sequence[Size], value: Number = 0) -> Value:
    for axis, pair in enumerate(zip(amounts[::2], amounts[1::2], strict=True), 1):
        if not all(isinstance(amount, int) and amount >= 0 for amount in pair):
            cropped = node.one("reduce_sum", node.one("minimum", node.vector(pair), 0))
            node.require(
                node.size(x, -axis), "greater_equal", node.one("neg", cropped), "no more can be cropped than there is"
            )
    return _pad(node, x, amounts, node.cast(value, node.dtype(x)))


@aten("pad", takes_complex=True)
def _any_pad(
    node: Node, x: Value, amounts: Sequence[Size], mode: str = "constant", value: Number | None = None
) -> Outputs:
    if mode == "constant":
        return _constant_pad(node, x, amounts, value or 0)
    count = len(amounts) // 2
    for position, amount in enumerate(amounts if mode != "replicate" else ()):
        relation = "less" if mode == "reflect" else "less_equal"
        node.require(amount, relation, node.size(x, -1 - position // 2), f"{mode} padding cannot exceed its axis")
    if mode == "circular":
        return _pad(node, x, amounts, mode="wrap")
    node.require_filled(node.shape(x, -count - 1), "a padded tensor")
    if all(isinstance(amount, int) and amount >= 0 for amount in amounts):
        return _pad(node, x, amounts, mode=_PAD_MODES[mode])
    # ATen crops last, so what it crops is still repeated.
    padded = _pad(node, x, [node.one("maximum", amount, 0) for amount in amounts], mode=_PAD_MODES[mode])
    cropped = _pad(node, padded, [node.one("minimum", amount, 0) for amount in amounts])
    node.require_filled(node.shape(cropped, -count), "a padded tensor")
    return cropped


@aten(*(f"{kind}_pad{rank}d" for kind in ("reflection", "replication") for rank in (1, 2, 3)), takes_complex=True)
def _repeating_pad(node: Node, x: Value, amounts: Sequence[Size]) -> Outputs:
    return _any_pad(node, x, amounts, "reflect" if node.op_type.startswith("reflection") else "replicate")


@aten("pixel_shuffle", "pixel_unshuffle")
def _pixel_shuffle(node: Node, x: Value, block: int) -> Outputs:
    op = "depth_to_space" if node.op_type == "pixel_shuffle.default" else "space_to_depth"
    if op == "space_to_depth" and block != 1:  # ATen gives an empty tensor back in its old shape
        node.require_filled(node.shape(x), "an unshuffled tensor")
    images = node.one("flatten", node.one("unsqueeze", x, [0]), end=-4)
    shuffled = node.one(op, images, block=block, order="CRD")
    return node.one("reshape", shuffled, node.joined(node.shape(x, 0, -3), node.shape(shuffled, 1)))


@aten("channel_shuffle")
def _channel_shuffle(node: Node, x: Value, groups: int) -> Outputs:
    channels = node.size(x, 1)
    node.require(node.one("mod", channels, groups), "equal", 0, f"the channels must divide into {groups} groups")
    shape = node.joined(node.shape(x, 0, 1), [groups, node.one("floor_div", channels, groups)], node.shape(x, 2))
    return node.one(
        "flatten", node.one("move_axis", node.one("reshape", x, shape), source=1, destination=2), start=1, end=2
    )


@aten("diff")
def _diff(
    node: Node, x: Value, n: int = 1, dim: int = -1, prepend: Value | None = None, append: Value | None = None
) -> Outputs:
    if n > MAX_RANK:
        node.unknown("of so high an order")
    parts = [part for part in (prepend, x, append) if part is not None] if n else [x]
    op = "not_equal" if node.common_dtype(*parts) == "bool" else "sub"
    y = _cat(node, parts, dim)
    for _ in range(n):
        y = node.one(op, node.cut(y, dim, 1), node.cut(y, dim, 0, -1))
    return y
