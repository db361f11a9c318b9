"""The named boxes of one photo, whoever found them."""

from typing import Any, NamedTuple

import numpy as np

from snoc.scene.boxes import SAME_REGION, overlaps
from snoc.scene.detections import EMPTY, Detections, Floats, Ints

SURE = 0.97  # a trained detector's score for an object that a caption should name


class Found(NamedTuple):
    boxes: Floats  # (R, 4)
    scores: Floats  # (R,): on a detector's scale, which the memory and the search read
    labels: Ints  # (R,)
    true_scores: Floats  # (R,): on the scale of each box's own finder
    runners_up: Ints  # (R,): the label that came second, or EMPTY

    @classmethod
    def of(cls, detected: Detections) -> "Found":
        return cls.unrivalled(detected.boxes, detected.scores, detected.labels, detected.scores)

    @classmethod
    def unrivalled(cls, boxes: Floats, scores: Floats, labels: Ints, true: Floats) -> "Found":
        return cls(boxes, scores, labels, true, np.full_like(labels, EMPTY))

    def sure(self) -> "Found":
        """For boxes that passed a test of their own. Their scores then only rank them."""
        return self._replace(scores=SURE + (1 - SURE) * self.scores.clip(0, 1))

    def take(self, places: Any) -> "Found":
        return Found._make(values[places] for values in self)

    def relabelled(self, labels: Ints) -> "Found":
        labels = np.append(labels, EMPTY)
        return self._replace(labels=labels[self.labels], runners_up=labels[self.runners_up])

    def followed(self, by: "Found") -> "Found":
        types = np.float32, np.float32, np.int32, np.float32, np.int32
        pairs = zip(self, by, types, strict=True)
        return Found._make(np.concatenate([first, then], dtype=kind) for first, then, kind in pairs)

    def overruled(self, by: "Found") -> "Found":
        """The boxes of `by` first, each in the place of whatever was found on its region."""
        kept = overlaps(self.boxes, by.boxes).max(1, initial=0) < SAME_REGION
        return by.followed(self.take(kept))
