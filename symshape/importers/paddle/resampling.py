"""Interpolation and grid sampling."""

from __future__ import annotations

import math
from fractions import Fraction

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Operand, Results, translates

_MODES = {"nearest": "nearest", "linear": "linear", "bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}
_OUT_SIZE, _SIZE_LIST, _SCALE = 1, 2, 3
_MAX_DENOMINATOR = 1000


def _written_scales(node: Node, rank: int) -> list[Fraction] | None:
    """Return the scale attribute as its author wrote it, if nothing overrides it: 10 times 0.7 is 7, and not 6."""
    scales = node.attribute("scale", tuple, ())[:rank]
    if any(map(node.has, (_OUT_SIZE, _SIZE_LIST, _SCALE))) or not scales or min(scales) <= 0:
        return None
    simple = (Fraction(scale).limit_denominator(_MAX_DENOMINATOR) for scale in scales)
    return [near if float(near) == scale else Fraction(scale) for near, scale in zip(simple, scales, strict=True)]


def _rounded_up(scale: Fraction) -> float:
    return float(scale) if float(scale) >= scale else math.nextafter(float(scale), math.inf)


def _target(node: Node, rank: int) -> tuple[SSAValue | None, Operand]:
    """Return the scales or else the sizes, from the first source that Paddle looks at."""
    for position in (_SIZE_LIST, _OUT_SIZE):
        if node.has(position):
            return None, node.vector(position)
    if node.has(_SCALE):
        return node.emit("broadcast_to", node[_SCALE], [rank]), None
    if scales := _written_scales(node, rank):
        return node.constant(list(map(_rounded_up, scales)), "float64"), None
    return None, [node.attribute(name, int) for name in ("out_d", "out_h", "out_w")[-rank:]]


def _coordinates(node: Node, mode: str) -> str:
    if node.flag("align_corners"):
        return "align_corners"
    if mode == "nearest" or (mode == "linear" and node.attribute("align_mode", int)):
        return "asymmetric"
    return "pytorch_half_pixel"


def _nearest_by_fractions(node: Node, scales: list[Fraction], axes: range) -> SSAValue:
    """No float can stand for such a scale: one above it picks the wrong neighbours, and one below it too few."""
    x = node[0]
    for axis, scale in zip(axes, scales, strict=True):
        size = node.emit("floor_div", node.emit("mul", node.size(x, axis), scale.numerator), scale.denominator)
        places = node.emit("mul", node.emit("arange", 0, size, 1), scale.denominator)
        x = node.emit("gather", x, node.emit("floor_div", places, scale.numerator), axis=axis)
    return x


@translates(*(f"{method}_interp" for method in _MODES))
def _interpolate(node: Node) -> Results:
    mode, rank, first = _MODES[node.name.removesuffix("_interp")], node.rank(0) - 2, 1 if node.channels_last else 2
    axes, settings = range(first, first + rank), {"mode": mode, "coordinates": _coordinates(node, mode)}
    if mode == "nearest" and node.flag("align_corners"):
        settings["rounding"] = "round_prefer_ceil"
    elif mode == "nearest":
        scales = _written_scales(node, rank) or []
        if any(scale != float(scale) for scale in scales) and max(s.denominator for s in scales) <= _MAX_DENOMINATOR:
            return _nearest_by_fractions(node, scales, axes)
        settings["rounding"] = "floor"
    return node.emit("resize", node[0], None, *_target(node, rank), axes=axes, **settings)


@translates("grid_sample")
def _grid_sample(node: Node) -> Results:
    mode, outside = _MODES[node.attribute("mode", str)], node.attribute("padding_mode", str)
    return node.emit(
        "grid_sample", node[0], node[1], mode=mode, outside=outside, align_corners=node.flag("align_corners")
    )


@translates("affine_grid")
def _affine_grid(node: Node) -> Results:
    return node.emit("affine_grid", node[0], node.vector(1), align_corners=node.flag("align_corners"))
