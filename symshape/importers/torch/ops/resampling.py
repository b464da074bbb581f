"""Interpolation and sampling on grids."""

from collections.abc import Sequence
from typing import Any

from symshape.importers.kit import Outputs
from symshape.importers.torch.node import Node, Size, Value
from symshape.importers.torch.schemas import aten

_NEAREST = {"coordinates": "asymmetric", "rounding": "floor"}
_SMOOTHED = {"antialias": True, "exclude_outside": True}
_RESIZES: dict[str, dict[str, Any]] = {
    **{f"upsample_nearest{rank}d": _NEAREST for rank in (1, 2, 3)},
    **{f"_upsample_nearest_exact{rank}d": _NEAREST | {"coordinates": "tf_half_pixel_for_nn"} for rank in (1, 2, 3)},
    "upsample_linear1d": {"mode": "linear"},
    "upsample_bilinear2d": {"mode": "linear"},
    "upsample_trilinear3d": {"mode": "linear"},
    "upsample_bicubic2d": {"mode": "cubic"},
    "_upsample_bilinear2d_aa": {"mode": "linear", **_SMOOTHED},
    "_upsample_bicubic2d_aa": {"mode": "cubic", "cubic_coefficient": -0.5, **_SMOOTHED},
}


@aten(*(f"{name}.vec|default" for name in _RESIZES))
def _upsample(
    node: Node,
    x: Value,
    sizes: Sequence[Size] | None,
    align_corners: bool = False,
    scale_factors: Sequence[float] | None = None,
    scales: float | None = None,
    scales_d: float | None = None,
    scales_h: float | None = None,
    scales_w: float | None = None,
) -> Outputs:
    factors = scale_factors or [scale for scale in (scales, scales_d, scales_h, scales_w) if scale]
    attributes = _RESIZES[node.op_type.partition(".")[0]] | {"axes": range(2, node.rank(x))}
    if align_corners:
        attributes["coordinates"] = "align_corners"
    node.require_filled(node.shape(x, 1), "a resized tensor")
    if sizes is not None and (align_corners or not factors):
        y = node.one("resize", x, None, None, node.vector(sizes), **attributes)
    else:
        y = node.one("resize", x, None, node.constant(list(factors), "float64"), **attributes)
        if sizes is not None:
            node.require(node.shape(y, 2), "equal", node.vector(sizes), "the scales must give the stated sizes")
    node.require_filled(node.shape(y, 2), "the result of a resize")
    if align_corners and attributes.get("antialias"):
        return node.uncomputed(node.shape(y), node.dtype(x))
    return y


@aten("grid_sampler", "grid_sampler_2d", "grid_sampler_3d")
def _grid_sample(node: Node, x: Value, grid: Value, mode: int, outside: int, align_corners: bool) -> Outputs:
    node.require_filled(node.shape(x, 2), "a sampled axis")
    return node.one(
        "grid_sample",
        x,
        grid,
        mode=("linear", "nearest", "cubic")[mode],
        outside=("zeros", "border", "reflection")[outside],
        align_corners=bool(align_corners),
    )


@aten("affine_grid_generator")
def _affine_grid(node: Node, theta: Value, sizes: Sequence[Size], align_corners: bool) -> Outputs:
    return node.one("affine_grid", theta, node.vector(sizes), align_corners=bool(align_corners))
