"""Filling the three extraction stores, one row for each scanned photo."""

from collections.abc import Sequence
from pathlib import Path

from snoc.datasets.photos import Photo
from snoc.runtime.console import progress
from snoc.store.arrays import ArrayStore
from snoc.vision.extraction import CachedDetector, CachedEncoder
from snoc.vision.protocols import Detector, Encoder
from snoc.vision.regions import (
    DETECTIONS,
    EMPTY,
    GLOBAL_FEATURES,
    REGION_FEATURES,
    Regions,
    detection_row,
    padded,
)


def store_detections(path: Path, photos: Sequence[Photo], detector: Detector, top: int) -> None:
    cached = CachedDetector(detector)
    rows = (detection_row(cached.detections(p), top) for p in progress(photos, "detect", "photo"))
    attrs = {"fingerprint": detector.fingerprint, "classes": detector.classes}
    ArrayStore.write(path, DETECTIONS, rows, len(photos), attrs)


def store_regions(
    path: Path, photos: Sequence[Photo], regions: Regions, source: CachedDetector | CachedEncoder
) -> None:
    rows = (
        {"features": padded(source.regions(photo, boxes[labels != EMPTY]), len(labels))}
        for photo, boxes, labels in zip(
            progress(photos, "pool", "photo"), regions.boxes, regions.labels, strict=True
        )
    )
    ArrayStore.write(path, REGION_FEATURES, rows, len(photos), {})


def store_features(path: Path, photos: Sequence[Photo], encoder: Encoder) -> None:
    cached = CachedEncoder(encoder)
    rows = ({"features": cached.feature(p)} for p in progress(photos, "encode", "photo"))
    ArrayStore.write(path, GLOBAL_FEATURES, rows, len(photos), {"fingerprint": encoder.fingerprint})
