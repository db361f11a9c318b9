"""Any detector, with objects that are known by example among its classes or in their place."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from snoc.backbones.encoders import make_encoder
from snoc.backbones.packing import packed, unpacked
from snoc.backbones.params import EncoderParams
from snoc.backbones.protocols import Detector
from snoc.datasets.pictures import InMemory
from snoc.extraction.cached import CachedDetector
from snoc.extraction.maps import CachedMaps
from snoc.objects.background import Background
from snoc.objects.examples import ExampleIndex
from snoc.runtime.errors import DamagedError
from snoc.scene.boxes import overruled
from snoc.scene.detections import Detections
from snoc.store.files import Format, digest, file_sha256
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("taught objects", 1)


@dataclass(frozen=True)
class TaughtObjects:
    index: ExampleIndex
    encoder: EncoderParams  # whose features the index holds
    replace: bool  # whether they are the only classes

    def save(self, folder: Path) -> None:
        arrays = {"looks": self.index.looks, **self.index.background._asdict()}
        save_tensors(folder / "looks.safetensors", FORMAT, arrays)
        description = {
            "names": self.index.names,
            "taken_for": self.index.taken_for,
            "min_similarity": self.index.min_similarity,
            "replace": self.replace,
            "encoder": packed(self.encoder, "encoder", folder),
        }
        FORMAT.write(folder / "objects.json", description, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "TaughtObjects":
        content = FORMAT.read(folder / "objects.json")
        arrays = load_tensors(folder / "looks.safetensors", FORMAT)
        try:
            looks, background = arrays.pop("looks"), Background(**arrays)
            index = ExampleIndex(
                content["names"], looks, content["taken_for"], background, content["min_similarity"]
            )
            encoder = EncoderParams(**unpacked(content["encoder"], "encoder", folder))
            return cls(index, encoder, content["replace"])
        except (KeyError, TypeError, AttributeError, ValueError):
            raise DamagedError(f"{folder / 'objects.json'} is damaged.") from None


class TaughtDetector:
    """The other detector and the encoder are cached apart, so new examples run neither again."""

    def __init__(self, other: Detector, folder: Path, top: int) -> None:
        self._other, self._folder, self._top = other, folder, top
        self._objects = TaughtObjects.load(folder)

    @cached_property
    def fingerprint(self) -> dict[str, Any]:
        files = [file_sha256(self._folder / f) for f in ("objects.json", "looks.safetensors")]
        return {**self._other.fingerprint, "objects": digest([files, self._maps.fingerprint])}

    @cached_property
    def classes(self) -> list[str]:
        """An object that is named as one of the other's classes is that class."""
        own = [] if self._objects.replace else list(self._other.classes)
        known = {name.casefold() for name in own}
        return own + [name for name in self._objects.index.names if name.casefold() not in known]

    def detect(self, image: Image, name: str) -> Detections:
        photo = InMemory(image, name)
        detected = self._cached.detections(photo)
        found = self._objects.index.find(photo, detected, self._maps)
        if self._objects.replace:
            detected = Detections._make(values[:0] for values in detected)
        return overruled(detected, found._replace(labels=self._labels[found.labels]), self._top)

    @cached_property
    def _labels(self) -> Any:
        labels = {name.casefold(): label for label, name in enumerate(self.classes)}
        return np.array([labels[name.casefold()] for name in self._objects.index.names])

    @cached_property
    def _cached(self) -> CachedDetector:
        return CachedDetector(self._other)

    @cached_property
    def _maps(self) -> CachedMaps:
        return CachedMaps(make_encoder(self._objects.encoder))
