"""The stores that extraction fills, and detections as arrays with one row a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from snoc.store.arrays import ArrayStore, Row
from snoc.store.files import Format
from snoc.vision.protocols import Detections, Floats, Ints

DETECTIONS = Format("detection store", 1)
REGION_FEATURES = Format("region store", 1)
GLOBAL_FEATURES = Format("feature store", 1)

EMPTY = -1  # the label of a place that holds no box


def areas(boxes: Floats) -> Floats:
    """Each box's share of its photo: (..., 4) -> (...)."""
    shares: Floats = (boxes[..., 2:] - boxes[..., :2]).prod(-1)
    return shares


def overlaps(first: Floats, second: Floats) -> Floats:
    """IoU: (..., R, 4), (..., S, 4) -> (..., R, S)."""
    shared = _shared(first, second)
    iou: Floats = shared / (areas(first)[..., None] + areas(second)[..., None, :] - shared + 1e-9)
    return iou


def _shared(first: Floats, second: Floats) -> Floats:
    start = np.maximum(first[..., None, :2], second[..., None, :, :2])
    end = np.minimum(first[..., None, 2:], second[..., None, :, 2:])
    shares: Floats = (end - start).clip(0).prod(-1)
    return shares


class Regions(NamedTuple):
    """The boxes of P photos, the most confident first."""

    ids: Ints  # (P, R): each box's row in `FeatureBank.regions`
    boxes: Floats  # (P, R, 4)
    scores: Floats  # (P, R): 0 where empty
    labels: Ints  # (P, R)

    @classmethod
    def of(cls, boxes: Floats, scores: Floats, labels: Ints) -> "Regions":
        return cls(np.arange(labels.size).reshape(labels.shape), boxes, scores, labels)

    @classmethod
    def load(cls, path: Path) -> "Regions":
        store = ArrayStore.open(path, DETECTIONS)
        return cls.of(store["boxes"], store["scores"], store["labels"])

    def take(self, rows: Sequence[int] | Ints) -> "Regions":
        index = np.asarray(rows, dtype=np.intp)
        return Regions(self.ids[index], self.boxes[index], self.scores[index], self.labels[index])

    @property
    def areas(self) -> Floats:
        """Each box's share of its photo: (P, R)."""
        return areas(self.boxes)

    def overlaps(self) -> tuple[Floats, Floats]:
        """For boxes i and j of a photo, their IoU and the share of i inside j: (P, R, R) each."""
        inside = _shared(self.boxes, self.boxes) / (self.areas[:, :, None] + 1e-9)
        return overlaps(self.boxes, self.boxes), inside


@dataclass(frozen=True)
class FeatureBank:
    """All features, in half precision. Everything else refers to their rows and copies none."""

    photos: Floats  # (P, G)
    regions: Floats  # (P R, D)

    @classmethod
    def open(cls, global_features: Path, region_features: Path) -> "FeatureBank":
        photos = ArrayStore.open(global_features, GLOBAL_FEATURES).mapped("features")
        return cls(photos, load_region_features(region_features))


def load_region_features(path: Path) -> Floats:
    features = ArrayStore.open(path, REGION_FEATURES).mapped("features")
    return features.reshape(-1, features.shape[-1])


def detection_row(found: Detections, top: int) -> Row:
    return {
        "boxes": padded(found.boxes, top),
        "scores": padded(found.scores, top),
        "labels": padded(found.labels, top, EMPTY),
    }


def padded(values: Any, length: int, filler: int = 0) -> Any:
    widths = [(0, length - len(values))] + [(0, 0)] * (values.ndim - 1)
    return np.pad(values, widths, constant_values=filler)
