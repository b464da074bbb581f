"""The reductions of a loop nest that are matrix products, convolutions or poolings, and so have tuned kernels.

Each function gets the loops that the result keeps, and gives a tensor along them, or None if it does not apply.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from string import ascii_letters
from typing import NamedTuple

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from symshape.importers.mlir.ops.upstream.indices import folded, vector
from symshape.importers.mlir.ops.upstream.nests import Nest
from symshape.importers.mlir.records import Value
from symshape.ir.dtypes import FLOATS


def product(nest: Nest, a: Value, b: Value, kept: Sequence[int]) -> SSAValue | None:
    """Sum `a * b` over the other loops."""
    left = nest.loops_of(a)
    right = nest.loops_of(b)
    if not left or not right or len(left | right) < len(nest.loops) or len(nest.loops) > len(ascii_letters):
        return None
    batch = [loop for loop in kept if loop in left & right]
    rows = [loop for loop in kept if loop not in right]
    columns = [loop for loop in kept if loop not in left]
    inner = [loop for loop in nest.loops if loop not in kept]
    if len(rows) == len(columns) == len(inner) == 1 and inner[0] in left & right:
        result = nest.node.one("matmul", nest.along(a, batch + rows + inner), nest.along(b, batch + inner + columns))
        return nest.reordered(result, batch + rows + columns, kept)
    terms = ["".join(ascii_letters[loop] for loop in loops) for loops in (sorted(left), sorted(right), kept)]
    factors = [nest.along(a, sorted(left)), nest.along(b, sorted(right))]
    return nest.node.one("einsum", *factors, equation="{},{}->{}".format(*terms))


class _Window(NamedTuple):
    """The index `stride * position + dilation * tap`, of a loop that is kept and one that is reduced."""

    position: int
    tap: int
    stride: int
    dilation: int
    taps: int


class _Image(NamedTuple):
    """An operand that windows slide over."""

    value: Value
    loops: list[int]
    """For each axis, its loop or its window's position."""
    windows: list[_Window]

    @property
    def positions(self) -> list[int]:
        return [window.position for window in self.windows]

    @property
    def taps(self) -> list[int]:
        return [window.tap for window in self.windows]

    @property
    def steps(self) -> dict[str, list[int]]:
        return {"stride": [own.stride for own in self.windows], "dilation": [own.dilation for own in self.windows]}

    @property
    def others(self) -> list[int]:
        return [loop for loop in self.loops if loop not in self.positions]


def _window(nest: Nest, index: AffineExpr, kept: Sequence[int]) -> _Window | None:
    loops = sorted(index.used_dims(), key=lambda loop: loop not in kept)
    if [loop in kept for loop in loops] != [True, False] or "div" in str(index) or "mod" in str(index):
        return None
    start, stride, dilation = (index.eval([int(loop == one) for loop in nest.loops], []) for one in (None, *loops))
    taps = nest.sizes[loops[1]]
    if start != 0 or not isinstance(taps, int) or min(stride, dilation, taps) < 1:
        return None
    return _Window(loops[0], loops[1], stride, dilation, taps)


def _source(nest: Nest, value: Value) -> int | None:
    """Return the operand of which a value is an elementwise function, such as a cast."""
    tensors = [operand for operand in nest.operands_behind(value) if nest.maps[operand].results]
    return tensors[0] if len(tensors) == 1 and not nest.counted_loops(value) else None


def _whole(nest: Nest, value: Value) -> SSAValue:
    """Apply such a function to the operand as it is."""
    given = dict(zip(nest.body.arguments, nest.node.inputs, strict=True))
    return nest.run(nest.ops_behind([value]), given, value)[0]


def _image(nest: Nest, value: Value, kept: Sequence[int]) -> _Image | None:
    if (operand := _source(nest, value)) is None or len(nest.body.yielded) > 1:
        return None
    image = _Image(value, [], [])
    for index in nest.maps[operand].results:
        if isinstance(index, AffineDimExpr):
            image.loops.append(index.position)
        elif window := _window(nest, index, kept):
            image.loops.append(window.position)
            image.windows.append(window)
        else:
            return None
    loops = image.loops + image.taps
    return image if image.windows and len(set(loops)) == len(loops) else None


def _cropped(nest: Nest, image: _Image, leading: Sequence[int | None]) -> SSAValue:
    """Return the part of the image that its windows cover."""
    node = nest.node
    x = nest.reordered(_whole(nest, image.value), image.loops, [*leading, *image.positions])
    sizes = [1 if loop is None else nest.sizes[loop] for loop in leading]
    for window in image.windows:
        last = node.one("mul", node.one("sub", nest.sizes[window.position], 1), window.stride)
        sizes.append(node.one("add", last, (window.taps - 1) * window.dilation + 1))
    return node.one("take_block", x, [0] * len(sizes), vector(node, sizes), [1] * len(sizes))


def _unless_empty(nest: Nest, image: _Image, kept: Sequence[int], slide: Callable[[], SSAValue]) -> SSAValue:
    """The kernels need room for one window, and the nest does not."""
    node = nest.node
    counts = [nest.sizes[loop] for loop in image.positions]
    if all(isinstance(count, int) and count > 0 for count in counts):
        return slide()
    has_windows = folded(node, "logical_and", [node.one("greater", count, 0) for count in counts])
    empty = node.one(
        "full", vector(node, [nest.sizes[loop] for loop in kept]), node.constant(0, image.value.type.dtype)
    )
    return node.emitter.branch(has_windows, lambda: [slide()], lambda: [empty])[0]


def convolution(nest: Nest, a: Value, b: Value, kept: Sequence[int]) -> SSAValue | None:
    """Sum `a * b` over the other loops, where windows slide over `a`."""
    image = _image(nest, a, kept)
    source = _source(nest, b)
    if image is None or source is None or (weights := nest.plain_loops(source)) is None:
        return None
    roles = [
        [loop for loop in image.others if loop in kept and loop not in weights],
        [loop for loop in image.others if loop in kept and loop in weights],
        [loop for loop in image.others if loop not in kept and loop in weights],
        [loop for loop in weights if loop in kept and loop not in image.loops],
    ]
    batch, group, channel, filters = (next(iter(loops), None) for loops in roles)
    groups = 1 if group is None else nest.sizes[group]
    if set(weights) != {group, channel, filters, *image.taps} - {None} or not isinstance(groups, int) or not groups:
        return None
    if set(nest.loops) != {batch, *weights, *image.positions} - {None}:
        return None
    node = nest.node
    loops = [loop for loop in (batch, group, filters) if loop is not None] + image.positions

    def slide() -> SSAValue:
        x = node.one("flatten", _cropped(nest, image, [batch, group, channel]), start=1, end=2)
        weight = nest.without_unit_axes(source, _whole(nest, b))
        weight = node.one("flatten", nest.reordered(weight, weights, [group, filters, channel, *image.taps]), end=1)
        result = node.one("conv", x, weight, groups=groups, **image.steps)
        result = node.one("reshape", result, vector(node, [nest.sizes[loop] for loop in loops]))
        return nest.reordered(result, loops, kept)

    return _unless_empty(nest, image, kept, slide)


def pooling(nest: Nest, reduction: str, value: Value, kept: Sequence[int]) -> SSAValue | None:
    image = _image(nest, value, kept)
    if image is None or value.type.dtype not in FLOATS or reduction not in ("sum", "max"):
        return None
    if len(image.others) != 2 or set(image.loops) != set(kept) or len(kept) + len(image.taps) != len(nest.loops):
        return None
    kernel = [window.taps for window in image.windows]

    def slide() -> SSAValue:
        x = _cropped(nest, image, image.others)
        if reduction == "max":
            result = nest.node.one("max_pool", x, kernel=kernel, **image.steps)
        else:
            result = nest.node.one("mul", nest.node.one("average_pool", x, kernel=kernel, **image.steps), prod(kernel))
        return nest.reordered(result, image.others + image.positions, kept)

    return _unless_empty(nest, image, kept, slide)
