"""Interpolation and grid sampling."""

from __future__ import annotations

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Operand, Results, translates

_MODES = {"nearest": "nearest", "linear": "linear", "bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}
_OUT_SIZE, _SIZE_LIST, _SCALE = 1, 2, 3


def _target(node: Node, rank: int) -> tuple[SSAValue | None, Operand]:
    """Return the scales or else the sizes, from the first source that Paddle looks at."""
    for position in (_SIZE_LIST, _OUT_SIZE):
        if node.has(position):
            return None, node.vector(position)
    if node.has(_SCALE):
        return node.emit("broadcast_to", node[_SCALE], [rank]), None
    scales = node.attribute("scale", tuple, ())
    if scales and min(scales) > 0:
        return node.constant(scales[:rank], "float32"), None
    return None, [node.attribute(name, int) for name in ("out_d", "out_h", "out_w")[-rank:]]


def _coordinates(node: Node, mode: str) -> str:
    if node.flag("align_corners"):
        return "align_corners"
    return (
        "asymmetric" if mode == "nearest" or (mode == "linear" and node.attribute("align_mode", int)) else "half_pixel"
    )


@translates(*(f"{method}_interp" for method in _MODES))
def _interpolate(node: Node) -> Results:
    mode, rank = _MODES[node.name.removesuffix("_interp")], node.rank(0) - 2
    settings = {"mode": mode, "coordinates": _coordinates(node, mode)}
    if mode == "nearest":
        settings["rounding"] = "round_prefer_ceil" if node.flag("align_corners") else "floor"
    first = 1 if node.channels_last else 2
    return node.emit("resize", node[0], None, *_target(node, rank), axes=range(first, first + rank), **settings)


@translates("grid_sample")
def _grid_sample(node: Node) -> Results:
    mode, outside = _MODES[node.attribute("mode", str)], node.attribute("padding_mode", str)
    return node.emit(
        "grid_sample", node[0], node[1], mode=mode, outside=outside, align_corners=node.flag("align_corners")
    )


@translates("affine_grid")
def _affine_grid(node: Node) -> Results:
    return node.emit("affine_grid", node[0], node.vector(1), align_corners=node.flag("align_corners"))
