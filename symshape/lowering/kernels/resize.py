"""Resampling with all of ONNX Resize's options. Each axis is resampled in turn, from taps worked out on the host."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp
from symshape.lowering.kernels.precision import in_working_precision


class ResizedAxis(NamedTuple):
    """One axis on its way from `size` to `new_size`. `region` is the part to crop, as fractions of the axis."""

    axis: int
    size: int
    new_size: int
    scale: Fraction
    region: tuple[float, float]
    precision: np.dtype[Any]
    """What a product or a quotient with the scale is rounded to. In onnxruntime's float32, 10 * 0.7 is 7."""


@implements("resize", host=["roi", "scales", "sizes"], fresh=True)
def resize(
    x: Array,
    roi: Array | None = None,
    scales: Array | None = None,
    sizes: Array | None = None,
    *,
    mode: str = "nearest",
    coordinates: str = "half_pixel",
    rounding: str = "round_prefer_floor",
    cubic_coefficient: float = -0.75,
    exclude_outside: bool = False,
    extrapolation: float = 0.0,
    antialias: bool = False,
    axes: Sequence[int] | None = None,
    aspect: str = "stretch",
    onnxruntime: bool = False,
) -> Array:
    """An empty `roi`, `scales` or `sizes` counts as absent."""
    crops = coordinates == "tf_crop_and_resize"
    plan = _plan_resize(x.shape, roi if crops else None, scales, sizes, axes or range(x.ndim), aspect)
    new_sizes = {step.axis: step.new_size for step in plan}
    shape = tuple(new_sizes.get(axis, size) for axis, size in enumerate(x.shape))
    if 0 in shape:
        return xp.empty(shape, x.dtype)

    # Gathering costs most on the last axis, so it comes while the array is smallest.
    plan.sort(key=lambda step: (0, step.axis) if step.scale < 1 else (1, -step.axis))
    places = {step: _source_places(step, coordinates) for step in plan if step.scale != 1 or step.region != (0, 1)}
    if not places:
        return x.copy()

    y = x
    for step, place in places.items():
        if mode == "nearest":
            y = _take_clamped(y, _round_places(place, rounding, step.scale < 1), step.axis)
        else:
            taps, weights = _interpolation_taps(step, place, mode, cubic_coefficient, exclude_outside, antialias)
            y = _weigh_taps(y, taps, weights, step.axis)
    if crops:
        for step, place in places.items():
            outside = np.flatnonzero((place < 0) | (place > step.size - 1))
            xp.moveaxis(y, step.axis, 0)[xp.asarray(outside)] = extrapolation
    if x.dtype.kind in "iu" and y.dtype != x.dtype:
        y = xp.clip(xp.rint(y), np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return y.astype(x.dtype, copy=False)


def _plan_resize(
    shape: Sequence[int], roi: Array | None, scales: Array | None, sizes: Array | None, axes: Sequence[int], aspect: str
) -> list[ResizedAxis]:
    old = [shape[axis] for axis in axes]
    precision: np.dtype[Any] = np.dtype(np.float64)
    if sizes is not None and len(sizes):
        new = [int(size) for size in sizes]
        if any(wanted and not size for size, wanted in zip(old, new, strict=True)):
            raise ValueError(f"resize cannot make sizes {new} out of the empty {old}")
        ratios = [Fraction(wanted, size or 1) for size, wanted in zip(old, new, strict=True)]
        if aspect != "stretch":
            common = {"not_larger": min, "not_smaller": max}[aspect](ratios)
            ratios = [common] * len(old)
            new = [math.floor(size * common + Fraction(1, 2)) for size in old]
    elif scales is not None and len(scales):
        ratios = [Fraction(float(scale)) for scale in scales]
        if min(ratios) <= 0:
            raise ValueError(f"resize needs scales above 0, not {[float(ratio) for ratio in ratios]}")
        precision = in_working_precision(scales).dtype
        new = [int(product) for product in np.array(old, precision) * scales.astype(precision)]
    else:
        raise ValueError("resize needs either scales or sizes")
    bounds = [float(bound) for bound in roi] if roi is not None and len(roi) else [0.0] * len(old) + [1.0] * len(old)
    regions = zip(bounds[: len(old)], bounds[len(old) :], strict=True)
    positions = [axis % len(shape) for axis in axes]
    return [ResizedAxis(*fields) for fields in zip(positions, old, new, ratios, regions, itertools.repeat(precision))]


def _source_places(step: ResizedAxis, coordinates: str) -> Array:
    """Where on the input axis each output element lies."""
    index = np.arange(step.new_size, dtype=np.float64)
    last = step.size - 1

    def unscale(places: Array) -> Array:
        # Dividing last keeps whole and half places exact, so that they round the right way.
        unscaled = places * float(step.scale.denominator) / float(step.scale.numerator)
        return unscaled.astype(step.precision).astype(np.float64)

    match coordinates:
        case "asymmetric":
            return unscale(index)
        case "pytorch_half_pixel" | "align_corners" if step.new_size == 1:
            return index
        case "half_pixel" | "pytorch_half_pixel":
            return unscale(index + 0.5) - 0.5
        case "half_pixel_symmetric":
            return unscale(index + 0.5 + float(step.size * step.scale - step.new_size) / 2) - 0.5
        case "tf_half_pixel_for_nn":
            return unscale(index + 0.5)
        case "align_corners":
            return index * last / (step.new_size - 1)
        case "tf_crop_and_resize":
            start, end = step.region
            if step.new_size == 1:
                return index + (start + end) * last / 2
            return np.linspace(start * last, end * last, step.new_size)
    raise ValueError(f"resize has no coordinate transformation {coordinates!r}")


def _round_places(places: Array, rounding: str, shrinks: bool) -> Array:
    match rounding:
        case "round_prefer_floor":
            rounded = np.ceil(places - 0.5)
        case "round_prefer_ceil":
            rounded = np.floor(places + 0.5)
        case "floor":
            rounded = np.floor(places)
        case "ceil":
            rounded = np.ceil(places)
        case "ceil_if_shrinking":
            rounded = np.ceil(places) if shrinks else np.floor(places)
        case _:
            raise ValueError(f"resize has no rounding {rounding!r}")
    return np.asarray(rounded, np.int64)


def _interpolation_taps(
    step: ResizedAxis, places: Array, mode: str, cubic_coefficient: float, exclude_outside: bool, antialias: bool
) -> tuple[Array, Array]:
    """The input indices and their weights, both as `[tap, output element]`."""
    if mode not in ("linear", "cubic"):
        raise ValueError(f"resize has no mode {mode!r}")
    stretch = max(1 / step.scale, Fraction(1)) if antialias else Fraction(1)
    radius = math.ceil((1 if mode == "linear" else 2) * stretch)
    taps = np.floor(places).astype(np.int64) + np.arange(1 - radius, 1 + radius)[:, None]
    distances = np.abs(taps - places) / float(stretch)
    weights = np.maximum(1 - distances, 0) if mode == "linear" else _keys_cubic(distances, cubic_coefficient)
    if exclude_outside:
        weights[(taps < 0) | (taps >= step.size)] = 0
    totals = weights.sum(axis=0)
    return taps, weights / np.where(totals == 0, 1, totals)


def _keys_cubic(distances: Array, a: float) -> Array:
    near = (a + 2) * distances**3 - (a + 3) * distances**2 + 1
    far = a * (distances - 1) * (distances - 2) ** 2
    return np.where(distances <= 1, near, np.where(distances < 2, far, 0))


def _take_clamped(x: Array, indices: Array, axis: int) -> Array:
    return xp.take(x, xp.asarray(np.clip(indices, 0, x.shape[axis] - 1)), axis=axis)


def _weigh_taps(x: Array, taps: Array, weights: Array, axis: int) -> Array:
    source = x.astype(np.float64) if x.dtype.kind in "iu" else in_working_precision(x)
    factors = xp.asarray(weights, dtype=source.dtype).reshape(*weights.shape, *(1,) * (x.ndim - axis - 1))
    total = _take_clamped(source, taps[0], axis)
    total *= factors[0]
    for indices, factor in zip(taps[1:], factors[1:], strict=True):
        term = _take_clamped(source, indices, axis)
        term *= factor
        total += term
    return total
