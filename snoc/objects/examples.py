"""Matching objects in any encoder's feature map, where the image-text model cannot be used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from snoc.datasets.pictures import Picture
from snoc.extraction.maps import CachedMaps
from snoc.language.names import Name
from snoc.objects.background import Background
from snoc.scene.boxes import areas, non_max_suppression
from snoc.scene.detections import Detections, Floats, Ints
from snoc.scene.found import Found
from snoc.scene.regions import padded
from snoc.scene.vectors import search

# The further similarity that a region needs unless the detector sees in it what it saw in the
# examples. Among hundreds of windows, and among things of other classes, look-alikes are common.
DOUBT = 0.1
# A part of an object (a wheel) matches better than the whole, so size and boxes count too.
SIZE_WEIGHT, BOX_WEIGHT = 0.05, 0.25
A_THING = 0.7  # the score from which the detector's box is taken for one whole thing


class Candidates(NamedTuple):
    """Where an object may be in a photo: the detector's R boxes, then W windows."""

    boxes: Floats  # (R + W, 4)
    embeddings: Floats  # (R + W, D)
    scores: Floats  # (R + W,): the detector's, and 0 for a window
    labels: Ints  # (R + W,): the detector's

    @classmethod
    def of(
        cls, photo: Picture, detected: Detections, maps: CachedMaps, background: Background
    ) -> "Candidates":
        boxes, features = maps.candidates(photo, detected.boxes)
        scores, labels = padded(detected.scores, len(boxes)), padded(detected.labels, len(boxes))
        return cls(boxes, background.whitened(features), scores, labels)

    @property
    def priors(self) -> Floats:
        """How much each is like a whole object, in units of similarity: (R + W,)."""
        priors: Floats = SIZE_WEIGHT * np.log(areas(self.boxes) + 1e-4) + BOX_WEIGHT * self.scores
        return priors


@dataclass(frozen=True)
class ByExample:
    given: Sequence[Name]
    embeddings: Floats  # (K, D): what each object's examples have in common
    taken_for: list[list[int]]  # the labels that the detector gave to each object's examples
    background: Background
    min_similarity: float
    network: CachedMaps
    merge = staticmethod(Found.overruled)

    @property
    def names(self) -> list[str]:
        return [name.text for name in self.given]

    def find(self, photos: Sequence[Picture], detected: Sequence[Detections]) -> Iterator[Found]:
        return map(self._find, photos, detected)

    def _find(self, photo: Picture, detected: Detections) -> Found:
        candidates = Candidates.of(photo, detected, self.network, self.background)
        products, rows = search(candidates.embeddings, self.embeddings, 1)
        similarities, objects = products[:, 0], rows[:, 0]
        pairs = zip(candidates.labels.tolist(), objects.tolist(), strict=True)
        support = candidates.scores * [label in self.taken_for[place] for label, place in pairs]
        margins = similarities - self.min_similarity - DOUBT * (1 - support)
        merits = margins + candidates.priors

        kept: list[int] = []
        for place in np.unique(objects[margins >= 0]):
            matches = np.flatnonzero((objects == place) & (margins >= 0))
            # Unsure boxes and windows overlap too freely to count things by.
            things = matches[candidates.scores[matches] >= A_THING]
            kept += {matches[merits[matches].argmax()], *things}
        places = np.array(kept, np.intp)
        places = places[non_max_suppression(candidates.boxes[places], merits[places], len(places))]
        found = Found.unrivalled(candidates.boxes, margins, objects, similarities.clip(0, 1))
        return found.take(places).sure()
