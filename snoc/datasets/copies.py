"""Knowing a photo again once it has been resized or saved anew, which changes its hash."""

from base64 import b64decode, b64encode
from collections.abc import Collection

import numpy as np
from PIL import Image

from snoc.scene.detections import Floats

SIDE = 8
NEAR = 3  # of 255: a copy's sketch is within this of its original's, as a root mean square
CLEARLY = 4  # times nearer than to any other, which the frames of a fixed camera are not
BATCH = 512


def sketch_of(image: Image.Image) -> str:
    return b64encode(image.resize((SIDE, SIDE), Image.Resampling.BOX).tobytes()).decode()


def copies_among(sketches: Collection[str], originals: Collection[str]) -> set[str]:
    """The sketches that are of one of the originals' photos."""
    asked, known, found = [*sketches], _pixels(originals), set[str]()
    for start in range(0, len(asked), BATCH):
        pixels = _pixels(batch := asked[start : start + BATCH])
        squares = (pixels**2).sum(1)[:, None] - 2 * pixels @ known.T + (known**2).sum(1)
        squares = np.pad(squares / pixels.shape[1], [(0, 0), (0, 2)], constant_values=np.inf)
        nearest, second = np.partition(squares, 1)[:, :2].T
        found.update(np.compress(nearest < np.minimum(NEAR**2, second / CLEARLY**2), batch))
    return found


def _pixels(sketches: Collection[str]) -> Floats:
    """Whole numbers around 0, whose sums of products single precision holds exactly."""
    levels = np.frombuffer(b"".join(map(b64decode, sketches)), np.uint8)
    return levels.reshape(-1, 3 * SIDE**2).astype(np.float32) - 128
