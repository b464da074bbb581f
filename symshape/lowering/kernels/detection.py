"""Kernels that choose among a detector's boxes. They are sequential, so they run on the host."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from symshape.lowering.codegen.kernel_lookup import implements
from symshape.lowering.kernels.arrays import Array, xp

_Detection = tuple[int, float, int]  # the class, the score, and the box's place among all boxes


def _box_overlaps(a: Array, b: Array, inclusive: bool) -> Array:
    """Intersection over union, of boxes that broadcast."""

    def area(low: Array, high: Array) -> Array:
        return np.where((high >= low).all(axis=-1), (high - low + inclusive).prod(axis=-1), 0)

    shared = area(np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:]))
    union = area(a[..., :2], a[..., 2:]) + area(b[..., :2], b[..., 2:]) - shared
    overlaps: Array = shared / np.where(union > 0, union, 1)
    return overlaps


def _best_boxes(scores: Array, limit: int, min_score: float | None = None) -> Array:
    ranked = np.argsort(-scores, kind="stable")
    if min_score is not None:
        ranked = ranked[scores[ranked] > min_score]
    return ranked if limit < 0 else ranked[:limit]


def _suppress_boxes(boxes: Array, ranked: Array, max_overlap: float, eta: float, inclusive: bool) -> list[int]:
    """Each box that is kept lowers the allowed overlap by the factor `eta`, until that is a half or less."""
    kept = []
    worst = np.zeros(len(ranked), boxes.dtype)
    while ranked.size:
        kept.append(int(ranked[0]))
        if eta < 1 and max_overlap > 0.5:
            max_overlap *= eta
        worst = np.maximum(worst[1:], _box_overlaps(boxes[ranked[0]], boxes[ranked[1:]], inclusive))
        ranked = ranked[1:][worst <= max_overlap]
        worst = worst[worst <= max_overlap]
    return kept


def _best_detections(found: list[_Detection], limit: int) -> list[_Detection]:
    return [found[at] for at in _best_boxes(np.array([score for _, score, _ in found]), limit)]


def _detection_arrays(boxes: Array, images: Sequence[list[_Detection]]) -> list[Array]:
    table = np.array(list(itertools.chain(*images)), np.float64).reshape(-1, 3)
    places = table[:, 2:].astype(np.int32)
    rows = np.hstack([table[:, :2].astype(boxes.dtype), boxes.reshape(-1, 4)[places[:, 0]]])
    return [xp.asarray(array) for array in (rows, places, np.array(list(map(len, images)), np.int32))]


def _places_of_boxes(boxes: Array, scores: Array, counts: Array | None) -> list[tuple[Array, Array]]:
    """Each image's scores, and the places of their boxes among all, both as `[class, box]`."""
    places = np.arange(boxes.shape[0] * boxes.shape[1]).reshape(boxes.shape[:2])
    if counts is None or scores.ndim == 3:
        return [(own, np.broadcast_to(row, own.shape)) for own, row in zip(scores, places, strict=True)]
    edges = itertools.pairwise([0, *np.cumsum(counts).tolist()])
    return [(scores[start:stop].T, places[start:stop].T) for start, stop in edges]


@implements("multiclass_nms", host=["boxes", "scores", "counts"], fresh=True)
def multiclass_nms(
    boxes: Array,
    scores: Array,
    counts: Array | None = None,
    *,
    min_score: float = 0.0,
    max_overlap: float = 0.3,
    eta: float = 1.0,
    per_class: int = -1,
    per_image: int = -1,
    background: int = -1,
    inclusive: bool = False,
) -> list[Array]:
    """An image's rows go by class, and then by score, or by place where each class has boxes of its own."""
    if boxes.shape[2] != 4:
        raise ValueError(f"the kernel of multiclass_nms takes no polygons, and these have {boxes.shape[2]} coordinates")
    images = []
    for image_scores, places in _places_of_boxes(boxes, scores, counts):
        found = []
        for label, own in enumerate(image_scores):
            if label != background:
                ranked = _best_boxes(own, per_class, min_score)
                kept = _suppress_boxes(boxes.reshape(-1, 4)[places[label]], ranked, max_overlap, eta, inclusive)
                found += [(label, own[box], places[label, box]) for box in kept]
        found = _best_detections(found, per_image)
        images.append(sorted(found, key=lambda row: (row[0], row[2] if scores.ndim == 2 else 0)))
    return _detection_arrays(boxes, images)


@implements("matrix_nms", host=["boxes", "scores"], fresh=True)
def matrix_nms(
    boxes: Array,
    scores: Array,
    *,
    min_score: float = 0.0,
    min_decayed: float = 0.0,
    sigma: float | None = None,
    per_class: int = -1,
    per_image: int = -1,
    background: int = -1,
    inclusive: bool = False,
) -> list[Array]:
    """An image's rows go by their decayed scores."""
    images = []
    for image, (image_scores, places) in zip(boxes, _places_of_boxes(boxes, scores, None), strict=True):
        found = []
        for label, own in enumerate(image_scores):
            if label != background:
                ranked = _best_boxes(own, per_class, min_score)
                decayed = own[ranked] * _score_decays(image[ranked], sigma, inclusive)
                pairs = zip(decayed, places[label, ranked], strict=True)
                found += [(label, score, place) for score, place in pairs if score > min_decayed]
        images.append(_best_detections(found, per_image))
    return _detection_arrays(boxes, images)


def _score_decays(ranked: Array, sigma: float | None, inclusive: bool) -> Array:
    """A better box counts for less, the more that it is overlapped itself."""
    overlaps = np.tril(_box_overlaps(ranked[:, None], ranked, inclusive), -1)
    worst = overlaps.max(axis=1, initial=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        decays = (1 - overlaps) / (1 - worst) if sigma is None else np.exp((worst**2 - overlaps**2) * sigma)
    least: Array = np.fmin.reduce(decays, axis=1, initial=1)
    return least


@implements("box_proposals", host=["boxes", "scores", "usable"], fresh=True)
def box_proposals(
    boxes: Array,
    scores: Array,
    usable: Array,
    *,
    max_overlap: float | None = None,
    eta: float = 1.0,
    candidates: int = -1,
    per_image: int = -1,
    inclusive: bool = False,
) -> list[Array]:
    images = []
    for image, own, flags in zip(boxes, scores, usable, strict=True):
        ranked = _best_boxes(own, candidates)
        ranked = ranked[flags[ranked]]
        kept = ranked.tolist() if max_overlap is None else _suppress_boxes(image, ranked, max_overlap, eta, inclusive)
        if per_image >= 0:
            kept = kept[:per_image]
        images.append(np.hstack([image[kept], own[kept, None]]) if kept else np.zeros((1, 5), boxes.dtype))
    rows = np.vstack([np.zeros((0, 5), boxes.dtype), *images])
    return [xp.asarray(array) for array in (rows[:, :4], rows[:, 4:], np.array(list(map(len, images)), np.int32))]
