"""Filling the three extraction stores, one row for each scanned photo."""

from collections.abc import Sequence
from pathlib import Path

from snoc.backbones.protocols import Detector, Encoder
from snoc.datasets.photos import Photo
from snoc.extraction.cached import CachedDetector, CachedEncoder, Job
from snoc.extraction.executors import fill_cache
from snoc.runtime.console import progress
from snoc.scene.detections import EMPTY
from snoc.scene.regions import Regions, detection_row, padded
from snoc.store.arrays import ArrayStore
from snoc.store.regions import DETECTIONS, GLOBAL_FEATURES, REGION_FEATURES


def store_detections(path: Path, photos: Sequence[Photo], detector: Detector, top: int) -> None:
    cached = CachedDetector(detector)
    # Photos of one shape fill a GPU's batch, and share the kernels that OpenVINO makes for it.
    by_shape = sorted(photos, key=lambda photo: photo.width / photo.height)
    fill_cache(cached, map(Job, by_shape), "detect")
    rows = (detection_row(cached.detections(p), top) for p in progress(photos, "store", "photo"))
    attrs = {"fingerprint": detector.fingerprint, "classes": detector.classes}
    ArrayStore.write(path, DETECTIONS, rows, len(photos), attrs)


def store_regions(
    path: Path, photos: Sequence[Photo], regions: Regions, source: CachedDetector | CachedEncoder
) -> None:
    boxes = [b[labels != EMPTY] for b, labels in zip(regions.boxes, regions.labels, strict=True)]
    fill_cache(source, map(Job, photos, boxes), "pool")
    rows = (
        {"features": padded(source.regions(photo, own), regions.labels.shape[1])}
        for photo, own in zip(progress(photos, "store", "photo"), boxes, strict=True)
    )
    ArrayStore.write(path, REGION_FEATURES, rows, len(photos), {})


def store_features(path: Path, photos: Sequence[Photo], encoder: Encoder) -> None:
    cached = CachedEncoder(encoder)
    fill_cache(cached, map(Job, photos), "encode")
    rows = ({"features": cached.feature(p)} for p in progress(photos, "store", "photo"))
    ArrayStore.write(path, GLOBAL_FEATURES, rows, len(photos), {"fingerprint": encoder.fingerprint})
