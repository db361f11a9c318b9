"""Knowing a photo again once it has been resized or saved anew, which changes its hash."""

from base64 import b64decode
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from PIL.Image import Resampling

from snoc.datasets.photos import Photo
from snoc.scene.detections import Floats

NEAR = 3  # of 255: a copy's sketch is within this of its original's, as a root mean square
CANDIDATES = 8
SIDE = 32  # of a thumbnail, in which another word on a label or a small newcomer shows
SAME = 0.06  # of a thumbnail's contrast: no pixel of a copy's differs by as much


def copies_among(photos: Sequence[Photo], originals: Sequence[Photo]) -> dict[Photo, Photo]:
    """Each copy with its original. Only the photos whose sketches are alike are opened."""
    thumbnail = cache(_thumbnail)
    sketched = ([photo for photo in own if photo.sketch] for own in (photos, originals))
    return {
        photo: original
        for photo, original in _alike(*sketched)
        if np.abs(thumbnail(photo) - thumbnail(original)).max() < SAME * np.ptp(thumbnail(photo))
    }


def _alike(photos: Sequence[Photo], originals: Sequence[Photo]) -> Iterator[tuple[Photo, Photo]]:
    import faiss

    if photos and originals:
        asked, known = _sketches(photos), _sketches(originals)
        squares, places = faiss.knn(asked, known, CANDIDATES)
        for row, rank in np.argwhere(squares < NEAR**2 * asked.shape[1]):
            yield photos[row], originals[places[row, rank]]


def _sketches(photos: Sequence[Photo]) -> Floats:
    """Whole numbers around 0, whose sums of products single precision holds exactly."""
    return np.array([[*b64decode(photo.sketch)] for photo in photos], np.float32) - 128


def _thumbnail(photo: Photo) -> Floats:
    return np.array(photo.open().convert("L").resize((SIDE, SIDE), Resampling.LANCZOS), np.float32)
