"""Detections as arrays with one row a photo, and the features that they refer to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from snoc.scene.boxes import areas, intersections, overlaps
from snoc.scene.detections import EMPTY, Floats, Ints
from snoc.scene.found import Found

WHOLE_PHOTO = np.array(
    [0, 0, 1, 1], np.float32
)  # the box of what is known to be there, but not where


class Regions(NamedTuple):
    """The boxes of P photos, the most confident first."""

    ids: Ints  # (P, R): each box's row in `FeatureBank.regions`
    boxes: Floats  # (P, R, 4)
    scores: Floats  # (P, R): 0 where empty
    labels: Ints  # (P, R)

    @classmethod
    def of(cls, boxes: Floats, scores: Floats, labels: Ints) -> "Regions":
        return cls(np.arange(labels.size).reshape(labels.shape), boxes, scores, labels)

    def take(self, rows: Sequence[int] | Ints) -> "Regions":
        index = np.asarray(rows, dtype=np.intp)
        return Regions(self.ids[index], self.boxes[index], self.scores[index], self.labels[index])

    @property
    def areas(self) -> Floats:
        """Each box's share of its photo: (P, R)."""
        return areas(self.boxes)

    def overlaps(self) -> tuple[Floats, Floats]:
        """For boxes i and j of a photo, their IoU and the share of i inside j: (P, R, R) each."""
        inside = intersections(self.boxes, self.boxes) / (self.areas[:, :, None] + 1e-9)
        return overlaps(self.boxes, self.boxes), inside


@dataclass(frozen=True)
class FeatureBank:
    """All features, in half precision. Everything else refers to their rows and copies none."""

    photos: Floats  # (P, G)
    regions: Floats  # (P R, D)


def detection_row(found: Found, top: int) -> dict[str, Any]:
    return {
        "boxes": padded(found.boxes, top),
        "scores": padded(found.scores, top),
        "labels": padded(found.labels, top, EMPTY),
    }


def padded(values: Any, length: int, filler: int = 0) -> Any:
    widths = [(0, length - len(values))] + [(0, 0)] * (values.ndim - 1)
    return np.pad(values, widths, constant_values=filler)
