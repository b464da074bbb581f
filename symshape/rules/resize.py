"""Resampling to other sizes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from symshape import dims
from symshape.dims import Dim, all_of, any_of, eq, ge, gt, implies
from symshape.ir import Context, Tensor, op
from symshape.ir.contents import Element, Ratio
from symshape.ir.dtypes import FLOATS, INTEGERS
from symshape.rules.support import floats
from symshape.rules.support.ratios import as_ratio
from symshape.rules.support.runtimes import onnxruntime_needs

Aspect = Literal["stretch", "not_larger", "not_smaller"]

_PLAIN_DENOMINATOR = 256
"""A scale with a denominator up to this, such as 2 or 0.75, is what its author wrote and no rounding of it."""
_SMALL_NUMERATOR = 16
"""Such a scale is exact in float32 for a million elements and more, and is taken to be so for all."""


@op(keeps_dtype=True)
def resize(
    cx: Context,
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    sizes: Tensor | None = None,
    *,
    mode: Literal["nearest", "linear", "cubic"] = "nearest",
    coordinates: Literal[
        "half_pixel",
        "half_pixel_symmetric",
        "pytorch_half_pixel",
        "align_corners",
        "asymmetric",
        "tf_half_pixel_for_nn",
        "tf_crop_and_resize",
    ] = "half_pixel",
    rounding: Literal[
        "round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "ceil_if_shrinking"
    ] = "round_prefer_floor",
    cubic_coefficient: float = -0.75,
    exclude_outside: bool = False,
    extrapolation: float = 0.0,
    antialias: bool = False,
    axes: tuple[int, ...] | None = None,
    aspect: Aspect = "stretch",
    onnxruntime: bool = False,
) -> Tensor:
    """Resample the axes by `scales` or to `sizes`. An empty operand counts as absent."""
    scales, sizes, roi = (None if given is None or given.dims == (0,) else given for given in (scales, sizes, roi))
    if (listing := scales if sizes is None else sizes) is None:
        cx.fail("either scales or sizes must be given")
    if x.dims is None and not axes and isinstance(rank := listing.count, int):
        x = Tensor(x.dtype, cx.shape(x, rank))
    resized = cx.axes(axes, x.rank) if axes else range(x.rank)
    _expect_length(cx, listing, len(resized), "scales" if sizes is None else "sizes")
    if roi is not None and coordinates == "tf_crop_and_resize":
        _expect_length(cx, roi, 2 * len(resized), "bounds in roi")
    old = [x.shape[axis] for axis in resized]
    if sizes is None:
        new = _scaled_sizes(cx, old, listing)
    else:
        if scales is not None and scales.dims is not None:
            cx.require(eq(scales.count, 0), "scales and sizes cannot both be given")
        new = _wanted_sizes(cx, old, sizes, aspect, onnxruntime)
    changed = dict(zip(resized, new, strict=True))
    return Tensor(x.dtype, [changed.get(axis, size) for axis, size in enumerate(x.shape)])


def _expect_length(cx: Context, listing: Tensor, length: int, what: str) -> None:
    if listing.dims is not None:
        cx.check(
            not isinstance(count := listing.count, int) or count == length, f"it needs {length} {what}, not {count}"
        )
        cx.require(eq(count, length), f"it needs {length} {what}")


def _scaled_sizes(cx: Context, old: Sequence[Dim], scales: Tensor) -> Sequence[Dim]:
    """Each size is the floor of its product with the scale, in float32 unless the scale is wider."""
    dtype = "float64" if cx.dtype(scales, among=FLOATS) == "float64" else "float32"
    new = []
    for size, element in zip(old, scales.contents or [None] * len(old), strict=True):
        if (scale := as_ratio(element)) is None:
            new.append(cx.untracked(scales))
            continue
        cx.require(gt(scale.numerator, 0), "a scale must be above 0")
        scaled = floats.rounded(cx, "floor", _product(cx, size, element, dtype))
        new.append(cx.unknown("float rounding decides it") if scaled is None else scaled)
    return new


def _product(cx: Context, size: Dim, scale: Element, dtype: str) -> Element:
    if isinstance(scale, float) and not isinstance(size, int):
        stored = Fraction(scale)
        plain = stored.limit_denominator(_PLAIN_DENOMINATOR)
        if plain == stored and (plain.numerator <= _SMALL_NUMERATOR or plain.numerator.bit_count() == 1):
            return Ratio(plain.numerator * size, plain.denominator, 1)
        # A float64 just above a plain fraction has the same floor at every size that fits a float32.
        if dtype == "float64" and 0 <= (stored - plain) * plain.denominator * 2**24 < 1 / 2:
            return Ratio(plain.numerator * size, plain.denominator, floats.fits(size, "float32"))
    return floats.apply(cx, "mul", dtype, floats.from_size(size, dtype), scale)


def _scales_are_positive(old: Sequence[Dim], wanted: Sequence[Dim], aspect: Aspect) -> Dim:
    """onnxruntime turns sizes into scales, and refuses a scale of 0. That of an empty axis is 1."""
    positive = [implies(ge(size, 1), ge(target, 1)) for size, target in zip(old, wanted, strict=True)]
    return any_of(*positive) if aspect == "not_smaller" else all_of(*positive)


def _wanted_sizes(cx: Context, old: Sequence[Dim], sizes: Tensor, aspect: Aspect, onnxruntime: bool) -> Sequence[Dim]:
    if sizes.dims is None or not isinstance(sizes.count, int):
        cx.dtype(sizes, among=INTEGERS)
        return [cx.untracked(sizes) for _ in old]
    wanted = cx.sizes(sizes)
    if aspect == "stretch":
        for size, target in zip(old, wanted, strict=True):
            if size != target:
                cx.require(implies(eq(size, 0), eq(target, 0)), "an empty axis has nothing to resample")
    else:
        cx.require(all_of(*(ge(size, 1) for size in old)), "an empty axis has no aspect ratio")
    if onnxruntime:
        onnxruntime_needs(cx, cx.simplify(_scales_are_positive(old, wanted, aspect)), "to resize an axis to 0")
    if aspect == "stretch":
        return wanted
    # Rounding keeps order, so the common scale may be chosen after it.
    choose = dims.minimum if aspect == "not_larger" else dims.maximum
    ratios = list(zip(wanted, old, strict=True))
    return [
        cx.simplify(
            choose(*(top if bottom == size else (2 * size * top + bottom) // (2 * bottom) for top, bottom in ratios))
        )
        for size in old
    ]
