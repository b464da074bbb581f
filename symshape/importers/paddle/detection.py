"""A detector's choice of boxes, and its pooling of regions. All images' boxes are one list, with a count for each."""

from __future__ import annotations

import math
from typing import Any

from xdsl.ir import SSAValue

from symshape.dims import eq
from symshape.importers.paddle.boxes import centres_and_sides, decoded, halves
from symshape.importers.paddle.node import Node, Outputs, shape_rule, translates
from symshape.importers.paddle.searching import owners, tallied
from symshape.ir import Context, Tensor
from symshape.rules.support.expectations import expect_shape

_MAX_GROWTH = math.log(1000 / 16)


def _selection(node: Node) -> dict[str, Any]:
    return {
        "min_score": node.number("score_threshold"),
        "per_class": node.integer("nms_top_k"),
        "per_image": node.integer("keep_top_k"),
        "background": node.integer("background_label"),
        "inclusive": not node.flag("normalized"),
    }


@translates("multiclass_nms3")
def _multiclass_nms(node: Node) -> Outputs:
    if not node.has(2) and node.has_rank(1, 2):
        node.unknown("without rois_num")
    suppression = {"max_overlap": node.number("nms_threshold"), "eta": node.number("nms_eta")}
    return node.add("multiclass_nms", *node.padded(3), **suppression, **_selection(node))


@translates("matrix_nms")
def _matrix_nms(node: Node) -> Outputs:
    sigma = node.number("gaussian_sigma") if node.flag("use_gaussian") else None
    floor = node.number("post_threshold")
    return node.add("matrix_nms", *node.padded(2), min_decayed=floor, sigma=sigma, **_selection(node))


@translates("generate_proposals")
def _generate_proposals(node: Node) -> Outputs:
    """Without a positive threshold nothing is suppressed, and Paddle then ignores `post_nms_top_n` too."""
    maps = node.input(0)
    batch, anchors_per_cell, height, width = (node.size(maps, axis) for axis in range(4))
    shape = node.shape(batch, node.one("mul", anchors_per_cell, 4), height, width)
    node.demand_shape(node.input(1), shape, "each score must have 4 offsets")
    node.demand_equal(node.size(node.input(2), 0), batch, "each image must have a height and a width")
    scores = node.one("flatten", node.one("move_axis", maps, source=1, destination=-1), start=1)
    count = node.size(scores, 1)
    anchors, variances = (node.one("reshape", node.input(position), node.shape(count, 4)) for position in (3, 4))
    offsets = node.one("move_axis", node.input(1), source=1, destination=-1)
    offsets = node.one("mul", node.one("reshape", offsets, node.shape(batch, count, 4)), variances)

    inclusive = node.flag("pixel_offset")
    limits = node.one("sub", node.one("gather", node.input(2), [1, 0, 1, 0], axis=1), float(inclusive))
    boxes = decoded(node, anchors, offsets, inclusive, _MAX_GROWTH)
    boxes = node.one("relu", node.one("minimum", boxes, node.one("unsqueeze", limits, [1])))
    _, sides = centres_and_sides(node, boxes, inclusive)
    usable = node.one("reduce_all", node.one("greater_equal", sides, max(node.number("min_size"), 1.0)), [-1])

    attributes: dict[str, Any] = {"candidates": node.integer("pre_nms_top_n") or -1, "inclusive": inclusive}
    if (overlap := node.number("nms_thresh")) > 0:
        attributes |= {
            "max_overlap": overlap,
            "eta": node.number("eta"),
            "per_image": node.integer("post_nms_top_n") or -1,
        }
    regions, chances, counts = node.add("box_proposals", boxes, scores, usable, **attributes)
    return [regions, chances, node.one("cast", counts, to="int32")]  # a cast overrules the saved dtype, which is false


def _images_of(node: Node, regions: SSAValue, position: int) -> SSAValue:
    """Return the image of each region, from the input that has each image's count."""
    if not node.has(position):
        node.unknown("without each image's number of boxes")
    counts = node.one("cast", node.input(position), to="int64")
    total = node.size(regions, 0)
    node.demand_equal(node.one("reduce_sum", counts), total, "the images' counts must add up to the number of boxes")
    return owners(node, counts, total)


@translates("distribute_fpn_proposals")
def _distribute(node: Node) -> Outputs:
    """The regions are sorted by level and cut apart, so that the levels' sizes are known to add up."""
    regions = node.input(0)
    images = _images_of(node, regions, 1)
    lowest = node.integer("min_level")
    count = len(node.op.results[0].type.items)
    low, high = halves(node, regions)
    sides = node.one("add", node.one("sub", high, low), float(node.flag("pixel_offset")))
    area = node.one("reduce_prod", node.one("where", node.one("less", high, low), 0, sides), [1])
    ratio = node.one("add", node.one("div", node.one("sqrt", area), node.integer("refer_scale")), 1e-6)
    thresholds = [2.0 ** (lowest + level - node.integer("refer_level")) for level in range(1, count)]
    levels = node.one("searchsorted", node.constant_like(thresholds, regions), ratio, right=True)

    order = node.one("argsort", levels)
    by_level = node.add("split", node.one("gather", regions, order), tallied(node, count, levels), parts=count)
    counts = []
    for level in range(count):
        is_on_level = node.one("cast", node.one("equal", levels, level), to="int32")
        counts.append(tallied(node, node.size(node.input(1), 0), images, is_on_level))
    return [
        list(by_level),
        counts,
        node.one("unsqueeze", node.one("cast", node.one("argsort", order), to="int32"), [1]),
    ]


@translates("roi_align", "roi_pool")
def _pool_regions(node: Node) -> Outputs:
    x = node.input(0)
    regions = node.input(1)
    images = _images_of(node, regions, 2)
    node.demand_equal(
        node.one("element_count", node.input(2)), node.size(x, 0), "each image must have a count of boxes"
    )
    cells = {
        "size": [node.integer("pooled_height"), node.integer("pooled_width")],
        "scale": node.number("spatial_scale"),
    }
    if node.op_type == "roi_align":
        samples = max(node.integer("sampling_ratio"), 0)
        return node.one("roi_align", x, regions, images, samples=samples, half_pixel=node.flag("aligned"), **cells)
    numbers = node.one("unsqueeze", node.one("cast_like", images, regions), [1])
    return node.one("max_roi_pool", x, node.one("concat", numbers, regions, axis=1), **cells)


@translates("deformable_conv")
def _deformable_conv(node: Node) -> Outputs:
    return node.one(
        "deform_conv",
        node.input(0),
        node.input(2),
        node.input(1),
        None,
        node.optional(3),
        stride=node.integer_list("strides"),
        padding=node.integer_list("paddings") * 2,
        dilation=node.integer_list("dilations"),
        groups=node.integer("groups"),
        offset_groups=node.integer("deformable_groups"),
    )


@shape_rule("psroi_pool")
def _psroi_pool(
    cx: Context,
    x: Tensor,
    regions: Tensor,
    counts: Tensor | None = None,
    *,
    pooled_height: int,
    pooled_width: int,
    output_channels: int,
) -> Tensor:
    cells = (output_channels, pooled_height, pooled_width)
    cx.check(min(cells) > 0, f"the pooled sizes must be positive, not {list(cells)}")
    batch, channels, _, _ = cx.shape(x, 4, "the images")
    cx.require(eq(channels, math.prod(cells)), "each pooled value must have a channel")
    count = cx.shape(regions, 2, "the regions")[0]
    expect_shape(cx, regions, (count, 4), "the regions")
    expect_shape(cx, counts, (batch,), "the counts")
    return Tensor(x.dtype, (count, *cells))


@shape_rule("yolo_loss")
def _yolo_loss(
    cx: Context,
    x: Tensor,
    boxes: Tensor,
    labels: Tensor,
    scores: Tensor | None = None,
    *,
    anchor_mask: tuple[int, ...],
    class_num: int,
) -> tuple[Tensor, Tensor, Tensor]:
    batch, _, side, _ = cx.shape(x, 4, "the predictions")
    expect_shape(cx, x, (batch, len(anchor_mask) * (5 + class_num), side, side), "the predictions")
    count = cx.shape(boxes, 3, "the true boxes")[1]
    expect_shape(cx, boxes, (batch, count, 4), "the true boxes")
    expect_shape(cx, labels, (batch, count), "the labels")
    expect_shape(cx, scores, (batch, count), "the scores")
    objects = Tensor(x.dtype, (batch, len(anchor_mask), side, side))
    return Tensor(x.dtype, (batch,)), objects, Tensor("int32", (batch, count))


@shape_rule("bipartite_match")
def _bipartite_match(cx: Context, distances: Tensor) -> tuple[Tensor, Tensor]:
    """A saved program's inputs have no levels of detail, so the matrix is one image's."""
    shape = (1, cx.shape(distances, 2, "the distances")[1])
    return Tensor("int32", shape), Tensor(distances.dtype, shape)
