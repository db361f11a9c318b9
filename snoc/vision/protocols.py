"""What the pipeline asks of an encoder and of a detector.

Building either is cheap: the network loads at the first photo, so a run that finds all its
photos in the cache never imports torch. Shape letters are listed in docs/architecture.md.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

# A key of a detector's fingerprint, true if its boxes depend on the photo's name.
BY_NAME = "by_name"


class Picture(Protocol):
    """A photo that is known by its content, and decoded only if the cache lacks it.

    One that also has a `path` may be decoded from that file, at a reduced size.
    """

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    def open(self) -> Image: ...


class Detections(NamedTuple):
    """At most `detector.top` boxes, the most confident first."""

    boxes: Floats  # (R, 4): left, top, right, bottom, as shares of the photo's width and height
    scores: Floats  # (R,)
    labels: Ints  # (R,): indices into the detector's classes
    features: Floats  # (R, D): from the detector's own head; D is 0 where it has none


class Encoding(NamedTuple):
    feature: Floats  # (G,): the global feature
    feature_map: Floats  # (D, height, width): covers the whole photo, for RoI pooling


class Detector(Protocol):
    @property
    def fingerprint(self) -> Mapping[str, Any]:
        """All that decides the output (weights, preprocessing, runtime), and no local path."""

    @property
    def classes(self) -> Sequence[str]: ...

    def detect(self, image: Image, name: str) -> Detections:
        """`name` is the photo's path under its folder, for boxes that are read from a file."""


class Encoder(Protocol):
    @property
    def fingerprint(self) -> Mapping[str, Any]:
        """All that decides the output (weights, preprocessing, runtime), and no local path."""

    def encode(self, image: Image) -> Encoding: ...
