"""What two networks see in a photo or a crop: what it is (SigLIP 2), and its parts (DINOv2)."""

from collections.abc import Sequence
from functools import cache
from math import isqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Resampling

from snoc.datasets.photos import InMemory, Picture
from snoc.extraction.cached import CachedEncoder, Job
from snoc.objects.nouns import image_text
from snoc.scene.detections import Floats
from snoc.scene.mentions import Box
from snoc.scene.vectors import unit
from snoc.store.files import Format
from snoc.store.tensors import load_tensors
from snoc.vision.encoders import make_encoder
from snoc.vision.params import EncoderParams

PATCHES = EncoderParams(
    name="facebook/dinov2-small", revision="ed25f3a31f01632728cabb09d1542f84ab7b0056"
)
# Of everyday photos: their mean embedding, and how their patches vary. See benchmarks/objects.
EVERYDAY, FORMAT = Path(__file__).with_name("everyday.safetensors"), Format("background", 2)
DARK = 0.08  # is added to each channel, so that noise in a shadow does not count as colour


class View(NamedTuple):
    embedding: Floats  # (E,): less that of everyday photos
    patches: Floats  # (N, D): unit vectors, row by row
    colours: Floats  # (N, 3): each patch's, whatever its brightness


def crop(photo: Picture, box: Box) -> Picture:
    """The networks stretch it to a square, which shows a narrow label at its largest."""
    image = photo.open()
    start, end = (np.reshape(box, (2, 2)) * image.size).astype(int)
    end = np.maximum(end, start + 1)
    if (*(end - start),) == image.size:
        return photo
    return InMemory(image.crop((*start.tolist(), *end.tolist())), photo.name, photo.private)


class Viewer:
    def __init__(self) -> None:
        self.embeddings = CachedEncoder(image_text())
        self.patches = CachedEncoder(make_encoder(PATCHES), keeps_map=True)
        finer = PATCHES.model_copy(update={"size": 2 * PATCHES.size})
        self._finer = CachedEncoder(make_encoder(finer), keeps_map=True)

    def __call__(self, photos: Sequence[Picture]) -> list[View]:
        self.fill(photos)
        return [*map(self._view, photos)]

    def fill(self, photos: Sequence[Picture]) -> None:
        for network in (self.embeddings, self.patches):
            network.fill(map(Job, photos))

    def finer_patches(self, photo: Picture) -> Floats:
        """Four for each of its view's, at six times the cost: (4 N, D)."""
        return _rows(self._finer.feature_map(photo))

    def _view(self, photo: Picture) -> View:
        patches = _rows(self.patches.feature_map(photo))
        side = isqrt(len(patches))
        pixels = np.array(photo.open().resize((side, side), Resampling.BOX), np.float32)
        logs = np.log(pixels.reshape(-1, 3) / 255 + DARK)
        embedding = self.embeddings.feature(photo) - everyday()["embedding"]
        return View(embedding, patches, logs - logs.mean(1, keepdims=True))


def _rows(feature_map: Floats) -> Floats:
    return unit(feature_map.reshape(len(feature_map), -1).T)


@cache
def everyday() -> dict[str, Floats]:
    return {name: v.astype(np.float32) for name, v in load_tensors(EVERYDAY, FORMAT).items()}
