"""A detector's arithmetic on boxes: anchors, and offsets from them. A box is x1, y1, x2, y2 on a last axis."""

from __future__ import annotations

import math

from xdsl.ir import SSAValue

from symshape.importers.paddle.node import Node, Outputs, translates


def halves(node: Node, boxes: SSAValue) -> tuple[SSAValue, SSAValue]:
    first, second = node.add("split", boxes, [2, 2], parts=2, axis=-1)
    return first, second


def centres_and_sides(node: Node, boxes: SSAValue, inclusive: bool) -> tuple[SSAValue, SSAValue]:
    """With `inclusive`, x2 and y2 are the last pixels, so each side is longer by 1."""
    low, high = halves(node, boxes)
    sides = node.one("add", node.one("sub", high, low), float(inclusive))
    return node.one("add", low, node.one("mul", sides, 0.5)), sides


def _corners(node: Node, centres: SSAValue, sides: SSAValue, inclusive: bool = False) -> SSAValue:
    reach = node.one("mul", sides, 0.5)
    high = node.one("sub", node.one("add", centres, reach), float(inclusive))
    return node.one("concat", node.one("sub", centres, reach), high, axis=-1)


def decoded(
    node: Node, anchors: SSAValue, offsets: SSAValue, inclusive: bool, max_growth: float = math.inf
) -> SSAValue:
    """The offsets move an anchor by shares of its sides, and add to the logarithms of those."""
    centres, sides = centres_and_sides(node, anchors, inclusive)
    shifts, growths = halves(node, offsets)
    centres = node.one("add", centres, node.one("mul", shifts, sides))
    sides = node.one("mul", sides, node.one("exp", node.one("minimum", growths, max_growth)))
    return _corners(node, centres, sides, inclusive)


@translates("box_coder")
def _box_coder(node: Node) -> Outputs:
    anchors = node.input(0)
    targets = node.input(2)
    inclusive = not node.flag("box_normalized")
    if node.has(1):
        variances = node.input(1)
        node.demand_shape(variances, node.one("shape_of", anchors), "each prior box must have its variances")
    else:
        variances = node.constant_like([node.numbers("variance", ()) or [1.0] * 4], anchors)
    if node.string("code_type") == "decode_center_size":
        axis = node.integer("axis")
        node.demand_equal(node.size(targets, 1 - axis), node.size(anchors, 0), "each target must have a prior box")
        node.demand_equal(node.size(targets, 2), 4, "a box must have 4 coordinates")
        anchors, variances = (node.one("unsqueeze", x, [axis]) for x in (anchors, variances))
        return decoded(node, anchors, node.one("mul", targets, variances), inclusive)
    centres, sides = centres_and_sides(node, anchors, inclusive)
    # Paddle centres a target between its corners even where they are inclusive.
    target_centres, target_sides = centres_and_sides(node, node.one("unsqueeze", targets, [1]), False)
    shifts = node.one("div", node.one("sub", target_centres, centres), sides)
    ratios = node.one("abs", node.one("div", node.one("add", target_sides, float(inclusive)), sides))
    return node.one("div", node.one("concat", shifts, node.one("log", ratios), axis=-1), variances)


def _extent(node: Node, image: SSAValue) -> SSAValue:
    """Return an image's width and height, in the first input's dtype."""
    return node.one("cast_like", node.shape(node.size(image, 3), node.size(image, 2)), node.input(0))


def _cells(node: Node, image: SSAValue) -> SSAValue:
    """Return each pixel's x and y, as `[height, width, 2]`."""
    rows = node.one("unsqueeze", node.places(image, 2), [1])
    return node.one(
        "cast_like", node.one("stack", *node.add("broadcast_tensors", node.places(image, 3), rows), axis=-1), image
    )


def _prior_sides(node: Node) -> list[tuple[float, float]]:
    ratios = [1.0]
    for ratio in node.numbers("aspect_ratios", ()):
        if all(abs(ratio - known) >= 1e-6 for known in ratios):
            ratios += [ratio, 1 / ratio] if node.flag("flip") else [ratio]
    sides = []
    max_sizes = node.numbers("max_sizes", ())
    for number, size in enumerate(node.numbers("min_sizes")):
        own = [(size * math.sqrt(ratio), size / math.sqrt(ratio)) for ratio in ratios]
        if max_sizes:
            side = math.sqrt(size * max_sizes[number])
            own.insert(1 if node.flag("min_max_aspect_ratios_order") else len(own), (side, side))
        sides += own
    return sides


@translates("prior_box")
def _prior_box(node: Node) -> Outputs:
    features = node.input(0)
    extent = _extent(node, node.input(1))
    given = [node.number("step_w"), node.number("step_h")]
    steps = node.constant_like(given, features) if all(given) else node.one("div", extent, _extent(node, features))
    centres = node.one("mul", node.one("add", _cells(node, features), node.number("offset")), steps)
    sides = node.constant_like(_prior_sides(node), features)
    boxes = _corners(node, node.one("unsqueeze", centres, [2]), sides)
    boxes = node.one("div", boxes, node.one("tile", extent, [2]))
    if node.flag("clip"):
        boxes = node.one("clip", boxes, 0.0, 1.0)
    variances = node.constant_like(node.numbers("variances"), features)
    return [boxes, node.one("broadcast_to", variances, node.one("shape_of", boxes))]


@translates("yolo_box")
def _yolo_box(node: Node) -> Outputs:
    """Each anchor has channels for its box, its confidence and the classes. Predicted overlaps come before them all."""
    x = node.input(0)
    anchors = node.integer_list("anchors")
    count = len(anchors) // 2
    classes = node.integer("class_num")
    batch = node.size(x, 0)
    node.demand_shape(node.input(1), node.shape(batch, 2), "each image must have a height and a width")
    overlaps, fields = node.add("split", x, [count * node.flag("iou_aware"), count * (5 + classes)], parts=2, axis=1)
    fields = node.one("reshape", fields, node.shape(batch, count, 5 + classes, node.size(x, 2), node.size(x, 3)))
    fields = node.one("move_axis", fields, source=2, destination=-1)
    shifts, growths, confidence, chances = node.add("split", fields, [2, 2, 1, classes], parts=4, axis=-1)

    confidence = node.one("sigmoid", confidence)
    if node.flag("iou_aware"):
        share = node.number("iou_aware_factor")
        overlaps = node.one("pow", node.one("sigmoid", node.one("unsqueeze", overlaps, [-1])), share)
        confidence = node.one("mul", node.one("pow", confidence, 1 - share), overlaps)
    scores = node.one("mul", node.one("sigmoid", chances), confidence)

    extents = node.one("unsqueeze", node.one("cast_like", node.one("flip", node.input(1), axes=[1]), x), [1, 2, 3])
    cell = node.one("div", extents, _extent(node, x))
    stretch = node.number("scale_x_y")
    shifts = node.one("sub", node.one("mul", node.one("sigmoid", shifts), stretch), (stretch - 1) / 2)
    centres = node.one("mul", node.one("add", _cells(node, x), shifts), cell)
    in_cells = node.constant_like([side / node.integer("downsample_ratio") for side in anchors], x)
    sides = node.one("mul", node.one("exp", growths), node.one("reshape", in_cells, [count, 1, 1, 2]))
    boxes = _corners(node, centres, node.one("mul", sides, cell))
    if node.flag("clip_bbox"):
        low, high = halves(node, boxes)
        boxes = node.one(
            "concat", node.one("relu", low), node.one("minimum", high, node.one("sub", extents, 1)), axis=-1
        )
    is_faint = node.one("less", confidence, node.number("conf_thresh"))
    return [node.one("flatten", node.one("where", is_faint, 0, part), start=1, end=3) for part in (boxes, scores)]
