"""Photos that no scan has listed: a file, a file's content, or an image in memory."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from io import TextIOBase
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from snoc.datasets.folders import photo_names
from snoc.datasets.photos import Needed, UnreadablePhoto, decode_image, open_image, require_file
from snoc.datasets.pixels import UNREADABLE, as_shown, is_large
from snoc.runtime.errors import SnocError
from snoc.store.files import file_sha256

Source = str | PathLike[str] | bytes | IO[bytes] | Image.Image | NDArray[Any]


class Picture(Protocol):
    """A photo that is known by its content, and decoded only if the cache lacks it."""

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    def open(self) -> Image.Image: ...


@dataclass(frozen=True)
class OnDisk:
    """It is not decoded if the cache has what the networks would give."""

    path: Path
    _kept: list[Image.Image] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def sha256(self) -> str:
        require_file(self.path)
        try:
            return file_sha256(self.path)
        except OSError as error:
            raise UnreadablePhoto(self.path, error.strerror or str(error)) from None

    def open(self) -> Image.Image:
        if self._kept:
            return self._kept[0]
        image = open_image(self.path)
        if not is_large(image):  # A batch of large ones would fill the memory.
            self._kept.append(image)
        return image


@dataclass(frozen=True)
class Encoded:
    """A file's content. It gives what that file gives, and shares its entries in the cache."""

    content: bytes = field(repr=False)
    name: str = ""

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def open(self, needed: Needed | None = None) -> Image.Image:
        return decode_image(self.content, self.name or "The data", needed)


@dataclass(frozen=True)
class InMemory:
    image: Image.Image
    name: str = ""

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(f"{self.image.size}".encode() + self.image.tobytes()).hexdigest()

    def open(self) -> Image.Image:
        return self.image


def reduced(photo: Picture, needed: Needed) -> Image.Image:
    """For a network that resizes it to `needed`. A large JPEG comes smaller, and sooner."""
    if isinstance(photo, Encoded):
        return photo.open(needed)
    path = getattr(photo, "path", None)
    return open_image(path, needed) if isinstance(path, Path) else photo.open()


def picture(photo: Source) -> Picture:
    if isinstance(photo, str | PathLike):
        return OnDisk(Path(photo))
    if isinstance(photo, bytes | bytearray | memoryview):
        return Encoded(bytes(photo))
    if hasattr(photo, "read"):
        return _from_open_file(photo)
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.ndim < 2 or photo.shape[2:] not in ((), (3,), (4,)):
            raise SnocError(
                "A photo's array must be uint8, of shape (height, width) or (height, width, 3 or "
                f"4). This one is {photo.dtype}, of shape {photo.shape}."
            )
        photo = Image.fromarray(photo)
    if not isinstance(photo, Image.Image):
        raise SnocError(
            "A photo is a path, bytes, an open file, a PIL image or an array, "
            f"not {type(photo).__name__}."
        )
    try:
        photo.load()  # before its EXIF tag is read, since loading a TIFF applies it
    except UNREADABLE as error:
        raise UnreadablePhoto(Path(getattr(photo, "filename", "") or "image"), str(error)) from None
    return InMemory(as_shown(photo))


def _from_open_file(file: Any) -> Encoded:
    """All of it, as Pillow reads one: it may just have been written, or captioned before."""
    if isinstance(file, TextIOBase) or getattr(file, "closed", False):
        raise SnocError('A photo\'s file must be open, and in binary mode: open(path, "rb").')
    with suppress(AttributeError, OSError):  # A download or a pipe cannot go back.
        file.seek(0)
    name = getattr(file, "name", None)
    return Encoded(file.read(), Path(name).name if isinstance(name, str) else "")


def each(photos: Source | Iterable[Source]) -> Iterable[Source]:
    """A folder stands for its photos, and one photo for itself, not for its letters or lines."""
    if isinstance(photos, str | PathLike) and (folder := Path(photos)).is_dir():
        return [folder / name for name in photo_names(folder)]
    kinds = str, PathLike, bytes, bytearray, memoryview, Image.Image
    is_single = isinstance(photos, kinds) or hasattr(photos, "read")
    return [cast(Source, photos)] if is_single else cast(Iterable[Source], photos)
