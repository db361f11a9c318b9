"""Photos that no scan has listed: a file, or an image in memory."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from snoc.datasets.photos import UNREADABLE, UnreadablePhoto, as_shown, open_image, photo_names
from snoc.runtime.errors import SnocError
from snoc.store.files import file_sha256

Source = str | PathLike[str] | Image.Image | NDArray[Any]


class Picture(Protocol):
    """A photo that is known by its content, and decoded only if the cache lacks it.

    One that also has a `path` may be decoded from that file, at a reduced size.
    """

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    def open(self) -> Image.Image: ...


@dataclass(frozen=True)
class OnDisk:
    """It is not decoded if the cache has what the networks would give."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def sha256(self) -> str:
        try:
            return file_sha256(self.path)
        except OSError as error:
            raise UnreadablePhoto(self.path, error.strerror or str(error)) from None

    def open(self) -> Image.Image:
        return self._image

    @cached_property
    def _image(self) -> Image.Image:
        return open_image(self.path)


@dataclass(frozen=True)
class InMemory:
    image: Image.Image
    name: str = ""

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(f"{self.image.size}".encode() + self.image.tobytes()).hexdigest()

    def open(self) -> Image.Image:
        return self.image


def picture(photo: Source) -> Picture:
    if isinstance(photo, str | PathLike):
        return OnDisk(Path(photo))
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.ndim < 2 or photo.shape[2:] not in ((), (3,), (4,)):
            raise SnocError(
                "A photo's array must be uint8, of shape (height, width) or (height, width, 3 or "
                f"4). This one is {photo.dtype}, of shape {photo.shape}."
            )
        photo = Image.fromarray(photo)
    if not isinstance(photo, Image.Image):
        raise SnocError(f"A photo is a path, a PIL image or an array, not {type(photo).__name__}.")
    try:
        photo.load()  # before its EXIF tag is read, since loading a TIFF applies it
    except UNREADABLE as error:
        raise UnreadablePhoto(Path(getattr(photo, "filename", "") or "image"), str(error)) from None
    return InMemory(as_shown(photo))


def each(photos: Source | Iterable[Source]) -> Iterable[Source]:
    """A folder stands for its photos, and a single photo for itself, not for its letters."""
    if isinstance(photos, str | PathLike) and (folder := Path(photos)).is_dir():
        return [folder / name for name in photo_names(folder)]
    return [photos] if isinstance(photos, str | PathLike | Image.Image) else photos
