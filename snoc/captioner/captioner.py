"""Captioning photos with a model folder, by the code that the stages run."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
from PIL.Image import Image

from snoc.backbones.encoders import make_encoder
from snoc.backbones.params import DetectorParams
from snoc.captioner.drawing import with_boxes
from snoc.captioner.model import Model
from snoc.captioner.shipped import model_folder
from snoc.datasets.photos import UnreadablePhoto
from snoc.datasets.pictures import Picture, Source, each, picture
from snoc.decoding.captions import decode
from snoc.decoding.results import Caption
from snoc.extraction.cached import Job, cached_encoder
from snoc.extraction.maps import CachedMaps
from snoc.language.vocabulary import Vocabulary
from snoc.objects.by_name import ByName
from snoc.objects.chain import Chain
from snoc.objects.folders import example_files
from snoc.objects.params import MIN_SIMILARITY
from snoc.objects.teaching import Teacher
from snoc.scene.regions import FeatureBank, Regions, detection_row, padded

log = logging.getLogger(__name__)

Folder = str | PathLike[str]
Objects = Folder | Mapping[str, Source | Iterable[Source]]
Outcome = Caption | UnreadablePhoto

BATCH = 16
ARTICLE = re.compile("^(an?|the) ")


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
        nouns: bool | Folder | None = None,
    ) -> None:
        """`model` is "general" (the default), "small" or a model's folder, which nothing changes.

        `objects` has example photos of new objects: a folder of folders, or photos by name.
        A region matches them from `min_similarity` on. `find` names objects to look for.
        Another `detector` may take the place of the model's own, and know other classes.
        `nouns` switches the list of everyday nouns on or off, or is a file of more nouns.
        """
        examples = _examples(objects)
        names = [ARTICLE.sub("", name) for name in ([find] if isinstance(find, str) else find)]
        self._model = Model.load(model_folder(model))
        settings = self._model.settings
        if settings.trained_on_drawings:
            log.warning("This model was trained on the demo's drawings and knows little of photos.")
        chain = Chain.of(detector := settings.finding_with(detector, nouns))
        if detector != settings.detector:
            self._model = self._model.with_detector(detector, chain.classes, chain.offered)
        if examples or names:
            self._model = self._model.taught([*examples, *names])
        encoder = make_encoder(settings.encoder)
        maps = CachedMaps(encoder)
        if names:
            chain = chain.then(ByName(names))
        if examples:  # last, since photos say more than a name and so overrule it
            teacher = Teacher(chain.detector, maps, self._model.background)
            chain = chain.then(teacher.teach(examples, min_similarity))
        self._chain, self._encoder = chain, maps if examples else cached_encoder(encoder)
        self._labels = np.array(self.vocabulary.labels(chain.classes, chain.offered))

    @property
    def vocabulary(self) -> Vocabulary:
        return self._model.network.vocabulary

    def caption(self, photo: Source) -> Caption:
        """Of a path, bytes, an open file, a PIL image or a uint8 array: (H, W[, 3 or 4])."""
        return self._captions([picture(photo)])[0]

    def caption_all(self, photos: Folder | Iterable[Source]) -> Iterator[Outcome]:
        """In order, as they are ready. An unreadable file yields its error and stops nothing."""
        remaining, size = iter(each(photos)), 1  # The first caption does not wait for a batch.
        while batch := [*map(_picture_or_error, islice(remaining, size))]:
            yield from self._outcomes(batch)
            size = min(2 * size, BATCH)

    @staticmethod
    def draw(photo: Source, caption: Caption) -> Image:
        """The photo with the boxes that the caption's words were retrieved from."""
        return with_boxes(picture(photo).open(), caption)

    def _outcomes(self, batch: Sequence[Picture | UnreadablePhoto]) -> Sequence[Outcome]:
        try:
            captions = iter(self._captions([p for p in batch if not isinstance(p, Exception)]))
        except UnreadablePhoto as error:  # What the networks have done so far is cached.
            return [self._outcomes([photo])[0] for photo in batch] if batch[1:] else [error]
        return [photo if isinstance(photo, UnreadablePhoto) else next(captions) for photo in batch]

    def _captions(self, photos: Sequence[Picture]) -> list[Caption]:
        if not photos:
            return []
        model, top = self._model, self._chain.top
        found = [each.relabelled(self._labels) for each in self._chain.find(photos)]
        boxes = [each.boxes for each in found]
        source = self._encoder if model.settings.pool.source == "encoder" else self._chain.detector
        source.fill(map(Job, photos, boxes))
        bank = FeatureBank(
            np.stack([self._encoder.feature(photo) for photo in photos]),
            np.concatenate([padded(each, top) for each in map(source.regions, photos, boxes)]),
        )
        rows = [detection_row(each, top) for each in found]
        regions = Regions.of(**{name: np.stack([row[name] for row in rows]) for name in rows[0]})
        return decode(model.network, model.scenes(bank, regions), model.settings.decode)


def _examples(objects: Objects | None) -> dict[str, Iterable[Picture]]:
    """Lazy, so that only one object's photos are in memory at a time."""
    given = example_files(Path(objects)) if isinstance(objects, str | PathLike) else objects or {}
    return {name: map(picture, each(photos)) for name, photos in given.items()}


def _picture_or_error(source: Source) -> Picture | UnreadablePhoto:
    try:
        return picture(source)
    except UnreadablePhoto as error:
        return error
