"""Running the networks over photos, through the extraction cache.

A pass caches all that it yields: the detector's its RoI features, the encoder's both the regions
and the global feature. So detecting, pooling and encoding run each backbone once a photo.
"""

import hashlib
from typing import Protocol

import numpy as np
from PIL.Image import Image

from snoc.runtime.errors import SnocError
from snoc.store.cache import Entry, ExtractionCache
from snoc.store.files import digest
from snoc.vision.pooling import pool_boxes
from snoc.vision.protocols import BY_NAME, Detections, Detector, Encoder, Floats


class Picture(Protocol):
    """A photo that is known by its content, and decoded only if the cache lacks it."""

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    def open(self) -> Image: ...


class CachedDetector:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._cache = ExtractionCache(fingerprint := detector.fingerprint)
        self._by_name = fingerprint.get(BY_NAME, False)

    def detections(self, photo: Picture) -> Detections:
        key = f"{photo.sha256}-{digest(photo.name)}" if self._by_name else photo.sha256
        entry = self._cache.get(key)
        if entry is None:
            found = self._detector.detect(photo.open(), photo.name)
            entry = {
                "boxes": found.boxes.astype(np.float32),
                "scores": found.scores.astype(np.float32),
                "labels": found.labels.astype(np.int32),
                "features": found.features.astype(np.float16),
            }
            self._cache.put(key, entry)
        return Detections(**entry)

    def regions(self, photo: Picture, boxes: Floats) -> Floats:
        """The features that the detector's own head gave to its `boxes`: (R, D)."""
        found = self.detections(photo)
        if found.features.shape[1] == 0:
            raise SnocError("This detector has no features of its own. Set pool.source: encoder.")
        # On another device the detector may rank near ties in another order than it did for
        # the stored boxes, so the two are matched by place and not by rank.
        distances = np.abs(boxes[:, None] - found.boxes).sum(-1)
        return found.features[distances.argmin(1)] if distances.size else found.features[:0]


class CachedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._cache = ExtractionCache(encoder.fingerprint)

    def feature(self, photo: Picture) -> Floats:
        """The global feature: (G,)."""
        entry = self._cache.get(photo.sha256) or self._run(photo, np.zeros((0, 4), np.float32))
        return entry["feature"]

    def regions(self, photo: Picture, boxes: Floats) -> Floats:
        """The feature map pooled over each of the `boxes`: (R, D)."""
        entry = self._cache.get(_regions_key(photo, boxes)) or self._run(photo, boxes)
        return entry["regions"]

    def _run(self, photo: Picture, boxes: Floats) -> Entry:
        encoding = self._encoder.encode(photo.open())
        feature = {"feature": encoding.feature.astype(np.float16)}
        regions = {"regions": pool_boxes(encoding.feature_map, boxes).astype(np.float16)}
        self._cache.put(photo.sha256, feature)
        self._cache.put(_regions_key(photo, boxes), regions)
        return feature | regions


def _regions_key(photo: Picture, boxes: Floats) -> str:
    return f"{photo.sha256}-{hashlib.sha256(boxes.tobytes()).hexdigest()[:16]}"
