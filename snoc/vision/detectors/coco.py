"""Boxes read from a COCO file: the true ones, or the results of any other detector."""

from functools import cached_property
from typing import Any

import numpy as np
from PIL.Image import Image

from snoc.datasets.coco import Boxes, Listed, read_boxes
from snoc.datasets.folders import Paths
from snoc.datasets.pixels import Size, applied_turn, full_size
from snoc.datasets.turns import Turn
from snoc.runtime.errors import SnocError, printable
from snoc.scene.boxes import featureless
from snoc.scene.detections import Detections
from snoc.store.files import file_sha256
from snoc.vision.networks import BY_NAME
from snoc.vision.params import DetectorParams

VERSION = 4  # of how boxes are read and matched with their photos
NOTHING = featureless(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int))


class CocoBoxes:
    """True boxes all score 1, so the larger of two comes first. There are no features."""

    def __init__(self, params: DetectorParams) -> None:
        if params.boxes is None:
            raise SnocError(
                "detector.backend is coco, but detector.boxes is not set. "
                "Set it to a COCO annotations or results file."
            )
        self._params = params
        self._path = params.boxes

    @cached_property
    def fingerprint(self) -> dict[str, Any]:
        files = [file_sha256(path) for path in (self._path, self._params.config) if path]
        source = {"backend": "coco", "version": VERSION, "files": files}
        return {**source, "top": self._params.top, BY_NAME: True}

    @property
    def classes(self) -> list[str]:
        return list(self.file.classes.values())

    def detect(self, image: Image, name: str) -> Detections:
        listed = self._find(name)
        found = self.placed(listed, image, name) if listed else NOTHING
        return Detections._make(column[: self._params.top] for column in found)

    def placed(self, listed: Listed, image: Image, name: str, crowds: bool = False) -> Detections:
        """The boxes of single things, or else those of `crowds`, on the upright photo."""
        boxes = [box for box in self.file.boxes[listed.id] if box.is_crowd == crowds]
        boxes.sort(key=lambda box: (box.score, box.bbox[2] * box.bbox[3]), reverse=True)
        corners = [(x, y, x + w, y + h) for x, y, w, h in (box.bbox for box in boxes)]
        given = (listed.width, listed.height) if listed.width and listed.height else None
        size = given or full_size(image)
        if boxes and (turn := self._turn(listed, given, image, name)):
            stored = given or turn.size(*size)
            corners, size = [turn.box(box, *stored) for box in corners], turn.size(*stored)
        return featureless(
            (np.reshape(corners, (-1, 4)) / np.tile(size, 2)).clip(0, 1),
            np.array([box.score for box in boxes]),
            np.array([[*self.file.classes].index(box.category_id) for box in boxes]),
        )

    def _turn(self, listed: Listed, size: Size | None, image: Image, name: str) -> Turn | None:
        """What brings the boxes onto the upright photo. Some tools obey its EXIF tag, some not."""
        turn, (width, height) = applied_turn(image), size or (0, 0)
        index = self._params.config or self._path
        if turn is None:
            if width != height and (height, width) == full_size(image):
                raise SnocError(
                    f"{index} has {printable(name)} as {width}x{height}, but it is "
                    f"{height}x{width}, so its boxes were drawn on a turned copy. Use that copy."
                )
            return None
        if listed.boxes_on:
            return turn if listed.boxes_on == "stored" else None
        if turn.swaps and width != height and image.width != image.height:
            return turn if (width > height) != (image.width > image.height) else None
        raise SnocError(
            f"{printable(name)} is turned by its EXIF tag, and its size in {index} does not tell "
            'whether its boxes were drawn before or after that.\nAdd "boxes_on": "stored" or '
            '"boxes_on": "upright" to its entry, or beside "images" for all photos.'
        )

    def _find(self, name: str) -> Listed | None:
        matches = [self.file.images[place] for place in self._paths.find([name])[0]]
        if len(matches) > 1:
            raise SnocError(
                f"{self._path} has several photos that could be {name}: {matches[0].file_name} and "
                f"{matches[1].file_name}. Write its file names as paths under the folder of photos."
            )
        return matches[0] if matches else None

    @cached_property
    def _paths(self) -> Paths:
        return Paths([image.file_name for image in self.file.images])

    @cached_property
    def file(self) -> Boxes:
        try:
            return read_boxes(self._path, self._params.config)
        except SnocError as error:
            hint = "\nSet detector.config to the COCO file whose ids it uses, if it holds results."
            raise SnocError(f"{error}{'' if self._params.config else hint}") from None
