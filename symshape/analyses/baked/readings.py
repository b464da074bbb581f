"""The readings of the constants in which an op may have a size, given what its other operands have become.

Each list has the likeliest reading first. None in it means that the constant is right as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import gcd, prod
from typing import Any, NamedTuple

from symshape.analyses.baked.freezing import Freezing
from symshape.analyses.baked.reshapes import readings_of_target
from symshape.dims import Dim, Expr, Symbol, total
from symshape.dims.polynomial import exact_quotient
from symshape.ir import BUILT_IN, Op, Shape, Tensor


class Sizes(NamedTuple):
    """The operand lists these sizes."""

    sizes: Shape
    order: tuple[int, ...] | None = None
    """How the op's first operand is transposed before."""


class Repeated(NamedTuple):
    """The operand, which is the same for every sample, gets this size on an axis."""

    axis: int
    size: Dim
    times: Dim | None = None
    """How often it is tiled, unless it is broadcast from its first slice."""


class PerSample(NamedTuple):
    """The operand has the indices of the first sample, and gets a row of them for each."""

    samples: Dim
    stride: Sequence[Dim]
    """What the indices grow by from one sample to the next: one amount, or one for each column."""


Reading = Sizes | Repeated | PerSample
Readings = Sequence[Reading | None]


class Scene(NamedTuple):
    freezing: Freezing
    operands: Sequence[Any]
    """By their positions in the rule."""
    attributes: Mapping[str, Any]
    seen: Iterable[Shape]
    """The symbolic shapes so far, in their order."""


def listed_sizes(given: object) -> list[Dim] | None:
    contents = given.contents if isinstance(given, Tensor) and given.dtype in ("int64", "int32") else None
    sizes = [size for size in contents or () if isinstance(size, int | Expr)]
    return sizes if contents and len(sizes) == len(contents) else None


def _of_reshape(scene: Scene, x: Shape, target: list[Dim]) -> Readings:
    copies = scene.attributes["copy_zero"]
    meant = [x[axis] if size == 0 and copies and axis < len(x) else size for axis, size in enumerate(target)]
    new = [scene.freezing.value(size) or 0 for size in meant]
    if -1 in new and 0 not in new:
        new[new.index(-1)] = prod(scene.freezing.value(size) or 0 for size in x) // -prod(new)
    readings: list[Reading | None] = []
    for result, order in readings_of_target(scene.freezing, x, new):
        pairs = list(zip(meant, result, strict=True))
        if order is None and all(old in (-1, size) or isinstance(old, Expr) for old, size in pairs):
            readings.append(None)
        elif all(size == old or not isinstance(old, Expr) for old, size in pairs):
            readings.append(Sizes(result, order))
    return readings


def _of_expand(scene: Scene, x: Shape, target: list[Dim]) -> Readings:
    sizes = list(target)
    for axis in range(-min(len(x), len(target)), 0):
        if scene.freezing.varies(x[axis]) and 1 != target[axis] == scene.freezing.value(x[axis]):
            sizes[axis] = x[axis]
    return [Sizes(tuple(sizes))] if sizes != target else []


def _of_slice(scene: Scene, x: Shape, ends: list[Dim]) -> Readings:
    """An end at the axis's frozen size means its size. One just short of that may count from the end."""
    given_axes = scene.operands[3] if len(scene.operands) > 3 else None
    axes = range(len(ends)) if given_axes is None else listed_sizes(given_axes) or ()
    whole = list(ends)
    shortened = list(ends)
    for place, axis in enumerate(axes):
        size = x[int(axis)]
        end = ends[place]
        frozen = scene.freezing.value(size) or 0
        if isinstance(end, int) and scene.freezing.varies(size) and 0 < end <= frozen:
            shortened[place] = size - (frozen - end)
            whole[place] = size if end == frozen else end
    if shortened == ends:
        return []
    return [Sizes(tuple(whole)), None] if whole != ends else [None, Sizes(tuple(shortened))]


def _of_split(scene: Scene, x: Shape, parts: list[Dim]) -> Readings:
    size = x[scene.attributes["axis"]]
    if not scene.freezing.varies(size) or any(isinstance(part, Expr) for part in parts):
        return []
    readings = []
    unit = gcd(*map(int, parts)) or 1
    if (share := exact_quotient(size, total(parts) // unit)) is not None:
        readings.append(Sizes(tuple(share * (part // unit) for part in parts)))
    if len(set(parts)) == 1:
        readings.append(Sizes((size // len(parts),) * len(parts)))
    for place in sorted(range(len(parts)), key=lambda place: -parts[place]):
        readings.append(Sizes((*parts[:place], size - total(parts) + parts[place], *parts[place + 1 :])))
    return list(dict.fromkeys(readings))


def _of_resize(scene: Scene, x: Shape, sizes: list[Dim]) -> Readings:
    """A size is that of an earlier tensor, as of a skip connection, or else a multiple of the operand's."""
    axes = scene.attributes["axes"] or range(len(sizes))
    value = scene.freezing.value
    kept = list(sizes)
    scaled = list(sizes)
    for place, axis in enumerate(axes):
        if isinstance(sizes[place], int) and scene.freezing.varies(x[axis]) and (old := value(x[axis])):
            if sizes[place] % old == 0 or old % sizes[place] == 0:
                scaled[place] = x[axis] * sizes[place] // old
            kept[place] = x[axis] if sizes[place] == old else sizes[place]
    varying = [place for place, axis in enumerate(axes) if scene.freezing.varies(x[axis])]
    changed = [place for place in varying if isinstance(kept[place], int)]
    readings = []
    for shape in scene.seen:
        if changed and len(shape) == len(x) and all(value(shape[axes[place]]) == sizes[place] for place in changed):
            readings.append([shape[axes[place]] if place in changed else size for place, size in enumerate(kept)])
    distinct = dict.fromkeys(map(tuple, [*readings[-1:], scaled, kept]))
    return [None if list(reading) == sizes else Sizes(reading) for reading in distinct]


def _of_gather(scene: Scene, x: Shape, indices: Tensor) -> Readings:
    if scene.attributes["axis"] != 0 or indices.rank < 2 or indices.shape[0] != 1:
        return []
    samples = _samples_in(scene.freezing, x[0])
    return [] if samples is None else [PerSample(samples, [x[0] // samples]), None]


def _of_gather_nd(scene: Scene, x: Shape, indices: Tensor) -> Readings:
    if scene.attributes["batch_dims"] or indices.rank < 2 or indices.shape[0] != 1:
        return []
    samples = _samples_in(scene.freezing, x[0])
    columns = indices.shape[-1]
    if samples is None or not isinstance(columns, int) or columns == 0:
        return []
    return [PerSample(samples, [x[0] // samples, *[0] * (columns - 1)]), None]


def _samples_in(freezing: Freezing, size: Dim) -> Symbol | None:
    """Return the symbol that was frozen at 1, and of which the size is a multiple."""
    ones = (symbol for symbol, frozen in freezing.sizes.items() if frozen == 1)
    return next((symbol for symbol in ones if exact_quotient(size, symbol) is not None), None)


_Reader = Callable[[Scene, Shape, Any], Readings]
OF_SIZES: dict[Op[..., Any], tuple[str, _Reader]] = {
    BUILT_IN["reshape"]: ("shape", _of_reshape),
    BUILT_IN["expand"]: ("shape", _of_expand),
    BUILT_IN["slice"]: ("ends", _of_slice),
    BUILT_IN["split"]: ("sizes", _of_split),
    BUILT_IN["resize"]: ("sizes", _of_resize),
}
"""For the ops whose first operand tells what their sizes mean: the operand that has those, and its reader."""
OF_INDICES: dict[Op[..., Any], tuple[str, _Reader]] = {
    BUILT_IN["gather"]: ("indices", _of_gather),
    BUILT_IN["gather_nd"]: ("indices", _of_gather_nd),
}
MAKING_SIZES = {BUILT_IN[name]: operand for name, operand in (
    ("expand", "shape"), ("full", "shape"), ("tile", "repeats"), ("slice", "ends"), ("arange", "stop"),
)}  # fmt: skip
"""The ops whose sizes show their meaning only where the result meets another tensor."""
