"""Captioning photos with a model folder, by the code that the stages run."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from PIL.Image import Image

from snoc.backbones.detectors import make_detector
from snoc.backbones.encoders import make_encoder
from snoc.backbones.params import DetectorParams
from snoc.captioner.drawing import with_boxes
from snoc.captioner.model import Model, starter
from snoc.datasets.photos import UnreadablePhoto
from snoc.datasets.pictures import Picture, Source, each, picture
from snoc.decoding.captions import decode
from snoc.decoding.results import Caption
from snoc.extraction.cached import CachedDetector, CachedEncoder, Job
from snoc.extraction.maps import CachedMaps
from snoc.language.vocabulary import Vocabulary
from snoc.objects.finders import ByExample, ByName, Finder
from snoc.objects.folders import example_files
from snoc.objects.params import MIN_SIMILARITY
from snoc.objects.teaching import Teacher
from snoc.scene.boxes import overruled
from snoc.scene.detections import EMPTY, Detections, Floats, Ints
from snoc.scene.regions import FeatureBank, Regions, detection_row, padded

log = logging.getLogger(__name__)

Folder = str | PathLike[str]
Objects = Folder | Mapping[str, Source | Iterable[Source]]

BATCH = 16
ARTICLE = re.compile("^(an?|the) ")

T = TypeVar("T")
R = TypeVar("R")


class _Extracted(NamedTuple):
    detections: Detections  # with the model's labels and each box's feature
    feature: Floats  # (G,)


class Captioner:
    """`Captioner(find=["zebra"]).caption("photo.jpg").text`"""

    def __init__(
        self,
        model: Folder | None = None,
        *,
        objects: Objects | None = None,
        find: str | Iterable[str] = (),
        min_similarity: float = MIN_SIMILARITY,
        detector: DetectorParams | None = None,
    ) -> None:
        """`model` is a model's folder, by default the starter's. No argument changes that folder.

        `objects` has example photos of new objects: a folder of folders, or photos by name.
        A region matches them from `min_similarity` on. `find` names objects to look for.
        Another `detector` may take the place of the model's own, and know other classes.
        """
        examples = _examples(objects)
        names = [ARTICLE.sub("", name) for name in ([find] if isinstance(find, str) else find)]
        self._model = Model.load(starter() if model is None else Path(model))
        settings = self._model.settings
        if settings.trained_on_drawings:
            log.warning("This model was trained on the demo's drawings and knows little of photos.")
        own = make_detector(detector or settings.detector)
        if detector:
            self._model = self._model.with_detector(detector, own.classes)
        if examples or names:
            self._model = self._model.taught([*examples, *names])
        self._detector, self._labels = CachedDetector(own), self._labels_of(own.classes)

        encoder = make_encoder(settings.encoder)
        maps = CachedMaps(encoder)
        finders: list[Finder] = [ByName(names)] if names else []
        if examples:  # last, since photos say more than a name and so overrule it
            teacher = Teacher(self._detect, own.classes, maps, self._model.background)
            finders.append(ByExample(teacher.teach(examples, min_similarity), maps))
        self._finders = [(finder, self._labels_of(finder.names)) for finder in finders]
        self._encoder = maps if finders else CachedEncoder(encoder)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._model.network.vocabulary

    def caption(self, photo: Source) -> Caption:
        """Of a file, a PIL image, or an array of bytes: (height, width[, 3 or 4])."""
        return self._decode([self._extract(picture(photo))])[0]

    def caption_all(self, photos: Folder | Iterable[Source]) -> Iterator[Caption | UnreadablePhoto]:
        """In order, as they are ready. An unreadable file yields its error and stops nothing."""
        remaining, size = iter(each(photos)), 1  # The first caption does not wait for a batch.
        while batch := self._extract_all(islice(remaining, size)):
            captions = iter(self._decode([p for p in batch if isinstance(p, _Extracted)]))
            yield from (p if isinstance(p, UnreadablePhoto) else next(captions) for p in batch)
            size = min(2 * size, BATCH)

    @staticmethod
    def draw(photo: Source, caption: Caption) -> Image:
        """The photo with the boxes that the caption's words were retrieved from."""
        return with_boxes(picture(photo).open(), caption)

    def _labels_of(self, names: Sequence[str]) -> Ints:
        """The model's label for each name. The last entry keeps EMPTY as it is."""
        return np.array([*map(self.vocabulary.lexicon.label, names), EMPTY])

    def _detect(self, photo: Picture) -> Detections:
        return self._detector.detections(photo)

    def _extract(self, photo: Picture) -> _Extracted:
        settings, detected = self._model.settings, self._detect(photo)
        merged = _relabelled(detected, self._labels)
        for finder, labels in self._finders:
            found = _relabelled(finder.find(photo, detected), labels)
            merged = overruled(merged, found, settings.detector.top)
        source = self._encoder if settings.pool.source == "encoder" else self._detector
        features = source.regions(photo, merged.boxes)
        return _Extracted(merged._replace(features=features), self._encoder.feature(photo))

    def _extract_all(self, sources: Iterable[Source]) -> list[_Extracted | UnreadablePhoto]:
        photos = [_or_error(picture, source) for source in sources]
        jobs = [Job(photo) for photo in photos if not isinstance(photo, UnreadablePhoto)]
        # The detector is most of the work, and fills more cores or a GPU when it has many photos.
        with suppress(UnreadablePhoto):  # It comes again below, in that photo's place.
            list(self._detector.run(self._detector.missing(jobs)))
        return [_or_error(self._extract, photo) for photo in photos]

    def _decode(self, photos: Sequence[_Extracted]) -> list[Caption]:
        if not photos:
            return []
        model, top = self._model, self._model.settings.detector.top
        rows = [detection_row(photo.detections, top) for photo in photos]
        regions = Regions.of(**{name: np.stack([row[name] for row in rows]) for name in rows[0]})
        bank = FeatureBank(
            np.stack([photo.feature for photo in photos]),
            np.concatenate([padded(photo.detections.features, top) for photo in photos]),
        )
        return decode(model.network, model.scenes(bank, regions), model.settings.decode)


def _examples(objects: Objects | None) -> dict[str, Iterable[Picture]]:
    """Lazy, so that only one object's photos are in memory at a time."""
    given = example_files(Path(objects)) if isinstance(objects, str | PathLike) else objects or {}
    return {name: map(picture, each(photos)) for name, photos in given.items()}


def _or_error(step: Callable[[T], R], photo: T | UnreadablePhoto) -> R | UnreadablePhoto:
    try:
        return photo if isinstance(photo, UnreadablePhoto) else step(photo)
    except UnreadablePhoto as error:
        return error


def _relabelled(detections: Detections, labels: Ints) -> Detections:
    return detections._replace(labels=labels[detections.labels])
