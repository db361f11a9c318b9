"""An ImageNet classifier of timm in the place of a detector, as in the SNOC paper's Table 3."""

from functools import cache
from typing import Any

import numpy as np
from PIL.Image import Image

from snoc.runtime.errors import SnocError
from snoc.vision.encoders.timm import TimmEncoder
from snoc.vision.params import DetectorParams, EncoderParams
from snoc.vision.protocols import Detections


class Classifier:
    """Each of the likeliest classes gets a box around the whole photo.

    Scores are relative to the likeliest, which thus always reaches the memory: a photo of such a
    data set shows one of the classes.
    """

    def __init__(self, params: DetectorParams) -> None:
        self._params = params
        settings = params.model_dump(include={"name", "revision", "size"})
        self._timm = TimmEncoder(EncoderParams(backend="timm", **settings))

    @property
    def fingerprint(self) -> dict[str, Any]:
        return {**self._timm.fingerprint, "backend": "classifier", "top": self._params.top}

    @property
    def classes(self) -> list[str]:
        return list(self._params.classes or imagenet_classes().values())

    def detect(self, image: Image, name: str) -> Detections:
        probabilities = self._timm.classify(image)
        if len(probabilities) != len(self.classes):
            raise SnocError(
                f"{self._params.name} has {len(probabilities)} classes, but {len(self.classes)} "
                "are named. List them all in detector.classes."
            )
        labels = np.argsort(-probabilities, kind="stable")[: self._params.top]
        boxes = np.tile([0.0, 0.0, 1.0, 1.0], (len(labels), 1))
        scores = probabilities[labels] / probabilities.max()
        return Detections(boxes, scores, labels, np.zeros((len(labels), 0)))


@cache
def imagenet_classes() -> dict[str, str]:
    """The first name of each of the 1,000 classes, by its WordNet id: n02391049 is "zebra"."""
    from timm.data import ImageNetInfo

    info = ImageNetInfo()
    return {id: info.label_name_to_description(id).split(",")[0] for id in info.label_names()}
