"""The ways to find an object that a model was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from snoc.backbones.detectors.owlvit import OwlVit
from snoc.backbones.params import DetectorParams
from snoc.datasets.pictures import Picture
from snoc.extraction.maps import CachedMaps
from snoc.objects.examples import ExampleIndex
from snoc.scene.boxes import sure
from snoc.scene.detections import Detections

OPEN_VOCABULARY = DetectorParams(
    backend="owlvit",
    name="google/owlvit-base-patch32",
    revision="cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    size=576,  # half the time of its own 768
    precision="exact",
)
MIN_SCORE = 0.85


class Finder(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def find(self, photo: Picture, detected: Detections) -> Detections:
        """Only the boxes that it is sure of. Their labels are places among `names`."""


@dataclass(frozen=True)
class ByExample:
    index: ExampleIndex
    maps: CachedMaps

    @property
    def names(self) -> Sequence[str]:
        return self.index.names

    def find(self, photo: Picture, detected: Detections) -> Detections:
        return self.index.find(photo, detected, self.maps)


class ByName:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._detector = OwlVit(OPEN_VOCABULARY.model_copy(update={"classes": tuple(names)}))

    def find(self, photo: Picture, detected: Detections) -> Detections:
        found = self._detector.detect(photo.open(), photo.name)
        kept = found.scores >= MIN_SCORE
        return sure(found.boxes[kept], found.scores[kept], found.labels[kept])
