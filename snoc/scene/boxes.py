"""The geometry of boxes, and choosing among those that overlap."""

import numpy as np

from snoc.scene.detections import Detections, Floats, Ints

SAME_REGION = 0.6  # IoU


def areas(boxes: Floats) -> Floats:
    """Each box's share of its photo: (..., 4) -> (...)."""
    shares: Floats = (boxes[..., 2:] - boxes[..., :2]).prod(-1)
    return shares


def overlaps(first: Floats, second: Floats) -> Floats:
    """IoU: (..., R, 4), (..., S, 4) -> (..., R, S)."""
    shared = intersections(first, second)
    iou: Floats = shared / (areas(first)[..., None] + areas(second)[..., None, :] - shared + 1e-9)
    return iou


def intersections(first: Floats, second: Floats) -> Floats:
    start = np.maximum(first[..., None, :2], second[..., None, :, :2])
    end = np.minimum(first[..., None, 2:], second[..., None, :, 2:])
    shares: Floats = (end - start).clip(0).prod(-1)
    return shares


def non_max_suppression(boxes: Floats, merits: Floats, limit: int) -> Ints:
    """The places of the best boxes, each on a region of its own."""
    remaining = np.argsort(-merits, kind="stable")
    kept: list[int] = []
    while len(remaining) and len(kept) < limit:
        kept.append(remaining[0])
        remaining = remaining[1:][overlaps(boxes[kept[-1:]], boxes[remaining[1:]])[0] < SAME_REGION]
    return np.array(kept, np.intp)


def featureless(boxes: Floats, scores: Floats, labels: Ints) -> Detections:
    return Detections(
        boxes.astype(np.float32),
        scores.astype(np.float32),
        labels.astype(np.int32),
        np.zeros((len(boxes), 0), np.float32),
    )
