"""An encoder's whole feature map, through the cache, for boxes that are not known in advance."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np

from snoc.datasets.pictures import Picture
from snoc.extraction.cached import CachedEncoder, Job
from snoc.scene.detections import Floats
from snoc.scene.pooling import pool_boxes
from snoc.store.cache import Entry

SIDES = np.array([2, 3, 5, 8, 12, 16]) / 16  # of the windows, as shares of the photo's
LEAST_STEP = 1.5 / 16


def _starts(side: float) -> Floats:
    return np.linspace(0, 1 - side, int(np.ceil((1 - side) / max(side / 2, LEAST_STEP))) + 1)


# Boxes of many sizes all over a photo, for objects that no detector draws a box around: (W, 4)
WINDOWS = np.array(
    [
        (left, top, left + width, top + height)
        for place, width in enumerate(SIDES)
        for height in SIDES[max(place - 1, 0) : place + 2]
        for left, top in product(_starts(width), _starts(height))
    ],
    np.float32,
)


class CachedMaps(CachedEncoder):
    """Other boxes cost no other pass, but an entry is ten times as large."""

    def regions(self, photo: Picture, boxes: Floats) -> Floats:
        """(R, 4) -> (R, D)"""
        return pool_boxes(self.feature_map(photo), boxes).astype(np.float16)

    def candidates(self, photo: Picture, boxes: Floats) -> tuple[Floats, Floats]:
        """The boxes and then the WINDOWS, and their features: (R + W, 4), (R + W, D)."""
        feature_map = self.feature_map(photo)
        depth, height, width = feature_map.shape
        windows = _window_weights(height, width) @ feature_map.reshape(depth, -1).T
        features = np.concatenate([pool_boxes(feature_map, boxes), windows])
        return np.concatenate([boxes, WINDOWS]), features

    def run(self, jobs: Sequence[Job]) -> Iterator[Entry]:
        for job, (feature, grid) in zip(jobs, self._encode([j.photo for j in jobs]), strict=True):
            entry: Entry = {"feature": feature.astype(np.float16), "map": grid.astype(np.float16)}
            self._put(job, entry)
            self.cache.put(job.photo.sha256, {"feature": entry["feature"]})  # for `CachedEncoder`
            yield entry

    def feature_map(self, photo: Picture) -> Floats:
        return self._entry(Job(photo))["map"].astype(np.float32)

    def _key(self, job: Job) -> str:
        return f"{job.photo.sha256}-whole"


@cache
def _window_weights(height: int, width: int) -> Floats:
    """Pooling is linear, so pooling each cell alone gives its matrix: (W, height width)."""
    cells = np.eye(height * width, dtype=np.float32).reshape(-1, height, width)
    return pool_boxes(cells, WINDOWS)
