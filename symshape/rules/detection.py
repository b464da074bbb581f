"""Choosing among a detector's boxes, which are x1, y1, x2, y2. With `inclusive`, x2 and y2 are a box's last pixels.

All images' boxes come out as one list, with their number in each image. A limit of -1 is none.
"""

from symshape.dims import Dim, any_of, eq, le, maximum
from symshape.ir import Context, Tensor, op
from symshape.ir.dtypes import BOOL, FLOATS, INDICES
from symshape.rules.support.expectations import expect_shape

Detections = tuple[Tensor, Tensor, Tensor]


def _bound(cx: Context, kept: Dim, groups: Dim, limit: int) -> None:
    """Each limit is a bound of its own, which reads and proves better than their minimum."""
    if limit >= 0:
        cx.bound(le(kept, groups * limit))


def _detections(cx: Context, dtype: str | None, batch: Dim, width: Dim, scored: Dim, per_image: int) -> Detections:
    kept = cx.fresh("detections", at_most=scored)
    _bound(cx, kept, batch, per_image)
    return Tensor(dtype, (kept, width + 2)), Tensor("int32", (kept, 1)), Tensor("int32", (batch,))


def _of_shared_boxes(cx: Context, boxes: Tensor, scores: Tensor, per_class: int, per_image: int) -> Detections:
    batch, count, width = cx.shape(boxes, 3, "the boxes")
    classes = cx.shape(scores, 3, "the scores")[1]
    expect_shape(cx, scores, (batch, classes, count), "the scores")
    results = _detections(cx, cx.dtype(boxes, scores, among=FLOATS), batch, width, batch * classes * count, per_image)
    _bound(cx, results[0].shape[0], batch * classes, per_class)
    return results


@op
def multiclass_nms(
    cx: Context,
    boxes: Tensor,
    scores: Tensor,
    counts: Tensor | None = None,
    *,
    min_score: float = 0.0,
    max_overlap: float = 0.3,
    eta: float = 1.0,
    per_class: int = -1,
    per_image: int = -1,
    background: int = -1,
    inclusive: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Rows of class, score and box for the boxes that overlap no better one of their class, their places, and counts.

    Boxes are `[N, M, 4]` with scores `[N, C, M]`, or else `[R, C, 4]` with scores `[R, C]` and each image's count.
    """
    width = cx.shape(boxes, 3, "the boxes")[2]
    if counts is None or scores.rank == 3:
        cx.require(any_of(*(eq(width, size) for size in (4, 8, 16, 24, 32))), "a box must be 2 corners, or a polygon")
        return _of_shared_boxes(cx, boxes, scores, per_class, per_image)
    cx.dtype(counts, among=INDICES)
    regions, classes = cx.shape(scores, 2, "the scores")
    expect_shape(cx, boxes, (regions, classes, 4), "the boxes")
    return _detections(cx, cx.dtype(boxes, scores, among=FLOATS), counts.count, 4, regions * classes, per_image)


@op
def matrix_nms(
    cx: Context,
    boxes: Tensor,
    scores: Tensor,
    *,
    min_score: float = 0.0,
    min_decayed: float = 0.0,
    sigma: float | None = None,
    per_class: int = -1,
    per_image: int = -1,
    background: int = -1,
    inclusive: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `multiclass_nms`, but an overlap lowers a score: in proportion, or by a Gaussian with `sigma`."""
    cx.require(eq(cx.shape(boxes, 3, "the boxes")[2], 4), "a box must have 4 coordinates")
    return _of_shared_boxes(cx, boxes, scores, per_class, per_image)


@op
def box_proposals(
    cx: Context,
    boxes: Tensor,
    scores: Tensor,
    usable: Tensor,
    *,
    max_overlap: float | None = None,
    eta: float = 1.0,
    candidates: int = -1,
    per_image: int = -1,
    inclusive: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Of each image's best `candidates`, the usable boxes that overlap no better one, their scores, and counts.

    An image without any gets one box of zeros.
    """
    dtype = cx.dtype(boxes, scores, among=FLOATS)
    cx.dtype(usable, among=BOOL)
    batch, count = cx.shape(scores, 2, "the scores")
    expect_shape(cx, boxes, (batch, count, 4), "the boxes")
    expect_shape(cx, usable, (batch, count), "the flags")
    kept = cx.fresh("proposals", at_least=batch, at_most=cx.simplify(batch * maximum(count, 1)))
    for limit in (candidates, per_image):
        _bound(cx, kept, batch, limit or 1)
    return Tensor(dtype, (kept, 4)), Tensor(dtype, (kept, 1)), Tensor("int32", (batch,))
