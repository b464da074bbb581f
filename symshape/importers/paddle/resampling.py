"""Interpolation and grid sampling."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np
from xdsl.ir import SSAValue

from symshape.importers.kit import Operand
from symshape.importers.paddle.node import Node, Outputs, translates

_MODES = {"nearest": "nearest", "linear": "linear", "bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}
_OUT_SIZE = 1
_SIZE_LIST = 2
_SCALE = 3
_MAX_DENOMINATOR = 1000
_DOUBLE_SCALES = 4
"""The first version of the format that saves a scale as a double."""


def _written_scales(node: Node, rank: int) -> list[Fraction] | None:
    """Return the scale attribute as its author wrote it, if nothing overrides it: 10 times 0.7 is 7, and not 6."""
    scales = node.attribute("scale", (), tuple)[:rank]
    if any(map(node.has, (_OUT_SIZE, _SIZE_LIST, _SCALE))) or not scales or min(scales) <= 0:
        return None
    simple = (Fraction(scale).limit_denominator(_MAX_DENOMINATOR) for scale in scales)
    rounded = np.float64 if node.opset >= _DOUBLE_SCALES else np.float32
    return [
        near if float(rounded(float(near))) == scale else Fraction(scale)
        for near, scale in zip(simple, scales, strict=True)
    ]


def _rounded_up(scale: Fraction) -> float:
    return float(scale) if float(scale) >= scale else math.nextafter(float(scale), math.inf)


def _target(node: Node, rank: int) -> tuple[SSAValue | None, Operand]:
    """Return the scales or else the sizes, from the first source that Paddle looks at."""
    for position in (_SIZE_LIST, _OUT_SIZE):
        if node.has(position):
            return None, node.vector(position)
    if node.has(_SCALE):
        return node.one("broadcast_to", node.input(_SCALE), [rank]), None
    if scales := _written_scales(node, rank):
        return node.constant(list(map(_rounded_up, scales)), "float64"), None
    return None, [node.integer(name) for name in ("out_d", "out_h", "out_w")[-rank:]]


def _coordinates(node: Node, mode: str) -> str:
    if node.flag("align_corners"):
        return "align_corners"
    if mode == "nearest" or (mode == "linear" and node.integer("align_mode")):
        return "asymmetric"
    return "pytorch_half_pixel"


def _nearest_by_fractions(node: Node, scales: list[Fraction], axes: range) -> SSAValue:
    """No float can stand for such a scale: one above it picks the wrong neighbours, and one below it too few."""
    x = node.input(0)
    for axis, scale in zip(axes, scales, strict=True):
        size = node.one("floor_div", node.one("mul", node.size(x, axis), scale.numerator), scale.denominator)
        places = node.one("mul", node.one("arange", 0, size, 1), scale.denominator)
        x = node.one("gather", x, node.one("floor_div", places, scale.numerator), axis=axis)
    return x


@translates(*(f"{method}_interp" for method in _MODES))
def _interpolate(node: Node) -> Outputs:
    mode = _MODES[node.op_type.removesuffix("_interp")]
    rank = node.rank_of(0) - 2
    axes = node.spatial_axes(rank)
    attributes = {"mode": mode, "coordinates": _coordinates(node, mode)}
    if mode == "nearest" and node.flag("align_corners"):
        attributes["rounding"] = "round_prefer_ceil"
    elif mode == "nearest":
        scales = _written_scales(node, rank) or []
        is_inexact = any(scale != float(scale) for scale in scales)
        if is_inexact and all(scale.denominator <= _MAX_DENOMINATOR for scale in scales):
            return _nearest_by_fractions(node, scales, axes)
        attributes["rounding"] = "floor"
    return node.one("resize", node.input(0), None, *_target(node, rank), axes=axes, **attributes)


@translates("interp_antialias")
def _antialiased(node: Node) -> Outputs:
    """As in Pillow, taps outside the image do not count, and the cubic's coefficient is -0.5."""
    if node.flag("align_corners"):
        node.unknown("with align_corners")
    mode = _MODES[node.string("interp_method")]
    filtering = {"antialias": True, "exclude_outside": True, "cubic_coefficient": -0.5}
    return node.one("resize", node.input(0), None, *_target(node, 2), axes=node.spatial_axes(2), mode=mode, **filtering)


@translates("grid_sample")
def _grid_sample(node: Node) -> Outputs:
    return node.one(
        "grid_sample",
        node.input(0),
        node.input(1),
        mode=_MODES[node.string("mode")],
        outside=node.string("padding_mode"),
        align_corners=node.flag("align_corners"),
    )


@translates("affine_grid")
def _affine_grid(node: Node) -> Outputs:
    return node.one("affine_grid", node.input(0), node.vector(1), align_corners=node.flag("align_corners"))
