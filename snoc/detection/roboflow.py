"""Roboflow exports its own copies: `IMG 1.jpg` becomes `IMG-1_jpg.rf.<hash>.jpg`, often resized."""

import re
from collections.abc import Sequence
from math import isclose
from pathlib import Path

import numpy as np
from PIL.Image import Image

from snoc.datasets.coco import Listed
from snoc.datasets.photos import open_image
from snoc.runtime.errors import SnocError, printable

ADDED = re.compile(r"\.rf\.[0-9a-z]+\.\w+$", re.IGNORECASE)
SAME_VIEW = 0.95  # the least correlation of two thumbnails


def originals(names: Sequence[str], paths: Sequence[str]) -> list[list[int]]:
    """For each name, the places of the paths that Roboflow may have renamed to it."""
    places: dict[str, list[int]] = {}
    for place, path in enumerate(paths):
        places.setdefault(_spelling(path), []).append(place)
    return [places.get(_spelling(ADDED.sub("", n)), []) if ADDED.search(n) else [] for n in names]


def on_its_original(listed: Listed, original: Image, folder: Path) -> Listed:
    """A stretched copy has boxes that fit the original, and a padded or flipped one has not."""
    if (copy := folder / listed.file_name).is_file():
        thumbnails = [each.convert("L").resize((16, 16)) for each in (open_image(copy), original)]
        fits = np.corrcoef(np.array(thumbnails).reshape(2, -1))[0, 1] >= SAME_VIEW
    else:
        width, height = listed.width or 0, listed.height or 0
        fits = isclose(width * original.height, height * original.width, rel_tol=0.01)
    if not fits:
        raise SnocError(
            f"The boxes of {printable(listed.file_name)} may not fit its original, since Roboflow "
            "has changed that copy. Export without augmentation, padding or cropping, and leave "
            "the file of boxes in the export's folder."
        )
    return listed.model_copy(update={"boxes_on": "upright"})


def _spelling(path: str) -> str:
    return re.sub(r"[\W_]+", "-", Path(path).name.casefold())
