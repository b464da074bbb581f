"""Kernels that sample images at computed places."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import Refusal, implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision
from symshape.lowering.kernels.windows import plan_windows

_GRID_CUBIC_COEFFICIENT = -0.75


@implements("grid_sample", refuses=[Refusal("bools", dtypes=["bool"])])
def grid_sample(
    x: Array, grid: Array, *, mode: str = "linear", outside: str = "zeros", align_corners: bool = False
) -> Array:
    batch, channels, *sizes = x.shape
    points = in_working_precision(grid).reshape(batch, math.prod(grid.shape[1:-1]), len(sizes)) + 1
    places = [
        points[..., -1 - axis] / 2 * (size - 1) if align_corners else (points[..., -1 - axis] * size - 1) / 2
        for axis, size in enumerate(sizes)
    ]
    sampled = _sampled_at(in_working_precision(x), places, mode, outside, align_corners)
    return sampled.reshape(batch, channels, *grid.shape[1:-1]).astype(x.dtype, copy=False)


def _sampled_at(x: Array, places: Sequence[Array], mode: str, outside: str, align_corners: bool = False) -> Array:
    """Interpolate `[batch, channel, ...]` at pixel coordinates, which are `[batch, point]` for each axis."""
    batch, channels, *sizes = x.shape
    sampled = xp.zeros((batch, places[0].shape[1], channels), np.result_type(x.dtype, places[0].dtype))
    if not x.size:
        return xp.moveaxis(sampled, -1, 1)
    per_axis = [
        [_tap_inside(index, weight, size, outside, align_corners) for index, weight in _taps_around(place, mode)]
        for place, size in zip(places, sizes, strict=True)
    ]
    pixels = xp.ascontiguousarray(xp.moveaxis(x, 1, -1))
    images = xp.arange(batch)[:, None]
    for taps in itertools.product(*per_axis):
        indices, weights = zip(*taps, strict=True)
        weight = functools.reduce(xp.multiply, weights)[..., None]
        sampled += xp.where(weight == 0, 0, pixels[images, *indices]) * weight  # an infinity outside must not count
    return xp.moveaxis(sampled, -1, 1)


def _taps_around(place: Array, mode: str) -> list[tuple[Array, Array]]:
    """The pixels on one axis that contribute to each place, with their weights."""
    if mode == "nearest":
        return [(xp.rint(place), xp.ones_like(place))]
    below = xp.floor(place)
    past = place - below
    if mode == "linear":
        return [(below, 1 - past), (below + 1, past)]
    a = _GRID_CUBIC_COEFFICIENT
    near = [((a + 2) * distance - (a + 3)) * distance**2 + 1 for distance in (past, 1 - past)]
    far = [a * (distance - 1) * (distance - 2) ** 2 for distance in (1 + past, 2 - past)]
    return [(below - 1, far[0]), (below, near[0]), (below + 1, near[1]), (below + 2, far[1])]


def _tap_inside(index: Array, weight: Array, size: int, outside: str, align_corners: bool) -> tuple[Array, Array]:
    if outside == "zeros":
        weight = xp.where((index >= 0) & (index < size), weight, 0)
    elif outside == "reflection":
        period = max(2 * size - 2, 1) if align_corners else 2 * size
        index = index % period
        index = xp.minimum(index, period - index if align_corners else period - 1 - index)
    return xp.clip(xp.nan_to_num(index), 0, size - 1).astype(np.int64), weight


@implements("affine_grid", host=["shape"])
def affine_grid(theta: Array, shape: Array, *, align_corners: bool = False) -> Array:
    sizes = shape.ravel().tolist()[2:]
    centres = [np.linspace(-1, 1, n) if align_corners else (2 * np.arange(n) + 1) / max(n, 1) - 1 for n in sizes]
    pixels = np.stack([*np.meshgrid(*centres, indexing="ij")[::-1], np.ones(sizes)], axis=-1)
    matrices = in_working_precision(theta).swapaxes(1, 2)
    grid: Array = xp.asarray(pixels.reshape(-1, len(sizes) + 1), matrices.dtype) @ matrices
    return grid.reshape(len(theta), *sizes, len(sizes)).astype(theta.dtype, copy=False)


@implements("roi_align", host=["regions", "images"], indices="images", fresh=True)
def roi_align(
    x: Array,
    regions: Array,
    images: Array,
    *,
    size: Sequence[int] = (1, 1),
    scale: float = 1,
    samples: int = 0,
    mode: str = "avg",
    half_pixel: bool = True,
) -> Array:
    """As in ONNX, "max" takes the largest of the terms that interpolation would add up."""
    pooled = xp.zeros((len(regions), x.shape[1], *size), x.dtype)
    corners = in_working_precision(regions)[:, ::-1] * scale - (0.5 if half_pixel else 0)
    for number, (ends, starts) in enumerate(corners.reshape(-1, 2, 2)):
        extents = ends - starts if half_pixel else np.maximum(ends - starts, 1)
        (rows, row_weights), (columns, column_weights) = (
            _region_taps(starts[axis], extents[axis], size[axis], samples, x.shape[2 + axis]) for axis in (0, 1)
        )
        if x.size and rows.size and columns.size:
            terms = in_working_precision(x[int(images[number])])[:, rows[..., None, None], columns]
            terms = terms * (row_weights[..., None, None] * column_weights)
            pooled[number] = terms.max(axis=(2, 4)) if mode == "max" else terms.mean(axis=(2, 4)) * 4
    return pooled


def _region_taps(start: float, extent: float, cells: int, samples: int, size: int) -> tuple[Array, Array]:
    """The pixels on one axis, and their weights, as `[cell, two for each of its samples]`."""
    samples = samples or max(math.ceil(extent / cells), 0)
    places = start + (np.arange(cells)[:, None] + (np.arange(samples) + 0.5) / max(samples, 1)) * (extent / cells)
    near_image = (places >= -1) & (places <= size)
    past, below = np.modf(np.clip(places, 0, size - 1))
    pixels = np.hstack([below, np.minimum(below + 1, size - 1)]).astype(np.int64)
    return xp.asarray(pixels), xp.asarray(np.hstack([(1 - past) * near_image, past * near_image]))


@implements("max_roi_pool", host=["regions"], fresh=True)
def max_roi_pool(x: Array, regions: Array, *, size: Sequence[int], scale: float = 1) -> Array:
    pooled = xp.zeros((len(regions), x.shape[1], *size), x.dtype)
    scaled = in_working_precision(regions[:, 1:]) * scale
    corners = np.trunc(scaled + np.copysign(0.5, scaled, dtype=np.float64)).astype(np.int64)
    for number, (left, top, right, bottom) in enumerate(corners.tolist()):
        image = x[int(regions[number, 0])]
        for (row, rows), (column, columns) in itertools.product(
            enumerate(_region_cells(top, bottom, size[0])), enumerate(_region_cells(left, right, size[1]))
        ):
            if (cell := image[:, rows, columns]).size:
                pooled[number, :, row, column] = cell.max(axis=(1, 2))
    return pooled


def _region_cells(first: int, last: int, cells: int) -> list[slice]:
    extent = max(last - first + 1, 1)
    edges = ((cell * extent // cells, -(-(cell + 1) * extent // cells)) for cell in range(cells))
    return [slice(max(first + begin, 0), max(first + end, 0)) for begin, end in edges]


@implements("deform_conv")
def deform_conv(
    x: Array,
    weight: Array,
    offsets: Array,
    bias: Array | None = None,
    mask: Array | None = None,
    *,
    kernel: Sequence[int] = (),
    stride: Sequence[int] = (),
    padding: Sequence[int] = (),
    dilation: Sequence[int] = (),
    groups: int = 1,
    offset_groups: int = 1,
) -> Array:
    (batch, channels, *sizes) = x.shape
    (filters, depth, *taps) = weight.shape
    windows = offsets.shape[2:]
    tap_count = math.prod(taps)
    images = batch * offset_groups
    window_count = math.prod(windows)
    moves = in_working_precision(offsets).reshape(images, tap_count, len(sizes), window_count)
    positions = np.indices((*taps, *windows)).reshape(2, len(sizes), tap_count, window_count)
    places = []
    for number, axis in enumerate(plan_windows(sizes, taps, stride, padding, dilation)):
        regular = positions[0, number] * axis.dilation + positions[1, number] * axis.stride - axis.before
        places.append((moves[:, :, number] + xp.asarray(regular, moves.dtype)).reshape(images, regular.size))
    grouped = in_working_precision(x).reshape(images, channels // offset_groups, *sizes)
    columns = _sampled_at(grouped, places, "linear", "zeros")
    if mask is not None:
        columns = columns * in_working_precision(mask).reshape(images, 1, tap_count * window_count)
    filter_rows = in_working_precision(weight).reshape(groups, filters // groups, depth * tap_count)
    y = (filter_rows @ columns.reshape(batch, groups, depth * tap_count, window_count)).reshape(
        batch, filters, *windows
    )
    if bias is not None:
        y += in_working_precision(bias).reshape(filters, *[1] * len(windows))
    return y.astype(x.dtype, copy=False)
