"""A folder with each photo and its boxes. A drawing's JPEG comment names its photo."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from snoc.captioner.drawing import with_boxes
from snoc.captioner.outputs.guard import Guard, refusal
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.datasets.photos import open_image, save_jpeg
from snoc.datasets.pixels import UNREADABLE
from snoc.store.files import digest

OPTION = "--draw"
ENDING = ".boxes.jpg"
LONGEST_STEM = 255 - len(ENDING)  # in bytes
FOLDERS = 3  # at most, in a name
MARK = b"snoc drawing 1 "
_DRAWING = re.compile(r".*\.boxes\d*\.jpg", re.DOTALL)  # Snoc 0.1.0 numbered some.


class _Mark(NamedTuple):
    photo: str  # its path from the drawings' folder
    shows: str  # a digest of its content and its caption


class Drawings(Writer):
    """`x.jpg` is drawn as `x.boxes.jpg`, or if that clashes as `2024-x.jpg.boxes.jpg`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._real_folder = folder, os.path.realpath(folder)
        self._other_names: dict[str, str] = {}  # by photo, of those that cannot have the plain one

    def check(self, photos: Photos, guard: Guard) -> None:
        contested = _contested(map(self._place, photos.existing()))
        for photo in photos.existing():
            place = self._place(photo)
            path = self._choose(photo, place, contested)
            guard.claim(path, OPTION, photo)
            if path.name != photo.stem + ENDING:
                self._other_names[str(photo)] = path.name

    def write(self, photo: Captioned) -> None:
        path = self._folder / self._other_names.get(str(photo.path), photo.path.stem + ENDING)
        mark = _Mark(
            self._route(self._place(photo.path)), digest([photo.sha256, repr(photo.caption)])
        )
        if _mark_of(path) != mark:
            drawn = with_boxes(open_image(photo.path), photo.caption)
            save_jpeg(drawn, path, quality=90, comment=MARK + json.dumps(mark).encode())

    def _choose(self, photo: Path, place: Path, contested: set[str]) -> Path:
        """The drawing that the photo has, or else the first name that is free for it alone."""
        free = None
        for name in _names(place):
            path = self._folder / name
            is_alone = name.casefold() not in contested
            if not os.path.lexists(path):
                free = free or (path if is_alone else None)
            elif mark := _mark_of(path):
                if mark.photo == self._route(place):
                    return path
            elif is_alone and not free and _is_unmarked_drawing(path, photo):
                return path
        if not free:
            raise refusal(path, OPTION, "it is not this photo's drawing. Move it away")
        return free

    def _route(self, place: Path) -> str:
        return os.path.relpath(place, self._real_folder)

    @staticmethod
    def _place(photo: Path) -> Path:
        return photo.parent.resolve() / photo.name


def is_drawing(path: Path, folder: Path | None) -> bool:
    """Whether snoc drew it: it says so, or it lies under such a name in the drawings' `folder`."""
    if not _DRAWING.fullmatch(path.name):
        return False
    return bool(_mark_of(path) or (folder and path.parent.resolve() == folder.resolve()))


def _names(place: Path) -> Iterator[str]:
    """From the plainest, by way of more and more of its folders, to one that no other can have."""
    parts = place.parts[1:]
    stems = [place.stem, *("-".join(parts[-count:]) for count in range(2, FOLDERS + 2))]
    yield from (stem + ENDING for stem in stems if len(os.fsencode(stem)) <= LONGEST_STEM)
    unique = f"-{digest(str(place))[:8]}"
    start = os.fsencode(place.stem)[: LONGEST_STEM - len(unique)].decode(errors="ignore")
    yield start + unique + ENDING


def _contested(places: Iterator[Path]) -> set[str]:
    """The names that several photos could get. Some disks ignore letter case."""
    claims = Counter(name for place in set(places) for name in {*map(str.casefold, _names(place))})
    return {name for name, count in claims.items() if count > 1}


def _mark_of(path: Path) -> _Mark | None:
    with suppress(Image.DecompressionBombError, *UNREADABLE):
        if path.is_file():
            with Image.open(path, formats=["JPEG"]) as image:
                if (comment := image.info.get("comment", b"")).startswith(MARK):
                    return _Mark(*json.loads(comment.removeprefix(MARK)))
    return None


def _is_unmarked_drawing(path: Path, photo: Path) -> bool:
    """Snoc 0.1.0 left no mark. Its drawings are JPEGs of the photo's size, without EXIF."""
    with suppress(Image.DecompressionBombError, *UNREADABLE):
        if path.is_file():
            with Image.open(path, formats=["JPEG"]) as drawing, Image.open(photo) as original:
                return sorted(drawing.size) == sorted(original.size) and "exif" not in drawing.info
    return False
