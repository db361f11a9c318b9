"""Offering the nouns that a whole photo may be of, from a long list."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from snoc.backbones.image_text import ImageText
from snoc.datasets.pictures import Picture
from snoc.extraction.cached import CachedEncoder
from snoc.objects.nouns import NounIndex
from snoc.scene.detections import Detections
from snoc.scene.found import Found
from snoc.scene.regions import WHOLE_PHOTO

MOST, LEAST_CHANCE = 2, 0.25
# On a detector's scale: enough for a place in the memory, and too little for a constraint.
LOWEST, HIGHEST = 0.8, 0.94


class ByNoun:
    def __init__(self, own_list: Path | None) -> None:
        self.index = NounIndex.shipped().including(own_list) if own_list else NounIndex.shipped()
        self.names = self.index.names
        self.network = CachedEncoder(ImageText())

    def find(self, photos: Sequence[Picture], detected: Sequence[Detections]) -> Iterator[Found]:
        embeddings = np.stack([self.network.feature(photo) for photo in photos], dtype=np.float32)
        for labels, chances in zip(*self.index.nearest(embeddings, MOST), strict=True):
            boxes = np.tile(WHOLE_PHOTO, (len(labels), 1))
            scores = LOWEST + (HIGHEST - LOWEST) * chances
            yield Found.unrivalled(boxes, scores, labels, chances).take(chances >= LEAST_CHANCE)

    @staticmethod
    def merge(earlier: Found, own: Found) -> Found:
        """A noun overrules nothing, and gives way to a box of the same class."""
        new = ~np.isin(own.labels, earlier.labels[earlier.scores >= LOWEST])
        both = earlier.followed(own.take(new))
        return both.take(np.argsort(-both.scores, kind="stable"))
