"""Captioning photos with a model folder, by the code that the stages run."""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from snoc.captioner.model import Model
from snoc.datasets.photos import Photo, UnreadablePhoto, as_shown
from snoc.decoding.captions import decode
from snoc.decoding.results import Caption
from snoc.language.vocabulary import Vocabulary
from snoc.runtime.errors import SnocError
from snoc.vision.detectors import make_detector
from snoc.vision.encoders import make_encoder
from snoc.vision.extraction import CachedDetector, CachedEncoder, Picture
from snoc.vision.params import DetectorParams
from snoc.vision.regions import EMPTY, FeatureBank, Regions, detection_row, padded

log = logging.getLogger(__name__)

Source = str | os.PathLike[str] | Image.Image | NDArray[Any]

BATCH = 16


class Captioner:
    """`Captioner("data/models/snoc").caption("zebra.jpg").text`"""

    def __init__(
        self, model: str | os.PathLike[str], *, detector: DetectorParams | None = None
    ) -> None:
        """Another `detector` may take the place of the model's own, and know other classes."""
        self._model = Model.load(Path(model))
        settings = self._model.settings
        if settings.trained_on_drawings:
            log.warning("This model was trained on the demo's drawings and knows little of photos.")
        finder = make_detector(detector or settings.detector)
        if detector:
            self._model = self._model.with_detector(detector, finder.classes)
        # From the detector's labels to the model's. The last entry keeps EMPTY as it is.
        self._labels = np.array([*map(self.vocabulary.lexicon.label, finder.classes), EMPTY])
        self._detector = CachedDetector(finder)
        self._encoder = CachedEncoder(make_encoder(settings.encoder))

    @property
    def vocabulary(self) -> Vocabulary:
        return self._model.network.vocabulary

    def caption(self, photo: Source) -> Caption:
        """Of a file, a PIL image, or an array of bytes: (height, width[, 3 or 4])."""
        return self._caption([_picture(photo)])[0]

    def caption_all(self, photos: Iterable[Source]) -> Iterator[Caption | UnreadablePhoto]:
        """In order, as they are ready. An unreadable file yields its error and stops nothing."""
        remaining, size = iter(photos), 1  # The first caption does not wait for a whole batch.
        while batch := [_picture_or_error(photo) for photo in islice(remaining, size)]:
            captions = iter(self._caption([p for p in batch if not isinstance(p, UnreadablePhoto)]))
            yield from (p if isinstance(p, UnreadablePhoto) else next(captions) for p in batch)
            size = min(2 * size, BATCH)

    def _caption(self, pictures: Sequence[Picture]) -> list[Caption]:
        if not pictures:
            return []
        settings = self._model.settings
        source = self._encoder if settings.pool.source == "encoder" else self._detector
        rows, keys = [], []
        for picture in pictures:
            found = self._detector.detections(picture)
            rows.append(detection_row(found, settings.detector.top))
            keys.append(padded(source.regions(picture, found.boxes), settings.detector.top))
        regions = Regions.of(**{name: np.stack([row[name] for row in rows]) for name in rows[0]})
        regions = regions._replace(labels=self._labels[regions.labels])
        bank = FeatureBank(np.stack([*map(self._encoder.feature, pictures)]), np.concatenate(keys))
        return decode(self._model.network, self._model.scenes(bank, regions), settings.decode)


@dataclass(frozen=True)
class _InMemory:
    image: Image.Image
    sha256: str
    name: str = ""

    def open(self) -> Image.Image:
        return self.image


def _picture(photo: Source) -> Picture:
    if isinstance(photo, str | os.PathLike):
        return Photo.read(Path(photo).parent, Path(photo).name)
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.ndim < 2 or photo.shape[2:] not in ((), (3,), (4,)):
            raise SnocError(
                "A photo's array must be uint8, of shape (height, width) or (height, width, 3 or "
                f"4). This one is {photo.dtype}, of shape {photo.shape}."
            )
        photo = Image.fromarray(photo)
    image = as_shown(photo)
    return _InMemory(image, hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest())


def _picture_or_error(photo: Source) -> Picture | UnreadablePhoto:
    try:
        return _picture(photo)
    except UnreadablePhoto as error:
        return error
