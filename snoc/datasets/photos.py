"""Photos, known by their content: files, bytes, images in memory, and those of a scan."""

import hashlib
import logging
import stat
import time
import weakref
from base64 import b64encode
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field
from functools import cached_property
from io import BytesIO, TextIOBase
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import IO, Any, ClassVar, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from snoc.datasets import pixels
from snoc.datasets.folders import SUFFIXES, as_path, photo_names
from snoc.datasets.turns import sidecar_orientation
from snoc.runtime.console import progress
from snoc.runtime.device import ahead
from snoc.runtime.errors import SnocError, as_text, first_few, printable
from snoc.store.files import Format, file_sha256

log = logging.getLogger(__name__)

Size = pixels.Size

FORMAT = Format("photo list", 3)  # The first had no `has_profile`, and the second no `sketch`.
KEPT = 32  # decoded photos at most: more than a batch, and far fewer than a folder of examples
SETTLED_SECONDS = 2  # A file's times may be this coarse, so a younger one can change unnoticed.


class UnreadablePhoto(SnocError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{printable(self.path)} cannot be read as a photo: {self.cause}."


class Picture(Protocol):
    """A photo that is known by its content, and decoded only if the cache lacks it."""

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    @property
    def private(self) -> bool:
        """It came as no file, so nothing of it may be stored."""

    def open(self) -> Image.Image:
        """What every network sees, so none may draw on it. A large photo comes shrunk."""


Source = str | PathLike[str] | bytes | IO[bytes] | Image.Image | NDArray[Any] | Picture


class _DecodedOnce:
    _holders: ClassVar[deque[weakref.ref["_DecodedOnce"]]] = deque()

    def __post_init__(self) -> None:
        self._lock = Lock()
        self._image: Image.Image | None = None

    def open(self) -> Image.Image:
        with self._lock:
            if (image := self._image) is None:
                image = self._image = self.decoded(shrink=True)
                self._holders.append(weakref.ref(self))
                if len(self._holders) > KEPT and (oldest := self._holders.popleft()()):
                    oldest._image = None
            return image

    def decoded(self, shrink: bool) -> Image.Image:
        raise NotImplementedError


class Hashed(NamedTuple):
    stamp: list[int] | None  # None if the file was too young to be known by it
    sha256: str  # of the file alone


@dataclass(unsafe_hash=True)
class OnDisk(_DecodedOnce):
    path: Path
    noted: Hashed | None = field(default=None, repr=False, compare=False)  # by an earlier run
    private: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def hashed(self) -> Hashed:
        return self._hashed(self.noted)

    @cached_property
    def sha256(self) -> str:
        """A file that its sidecar turns is another photo."""
        own, turn = self.hashed.sha256, self._orientation
        return hashlib.sha256(f"{own} {turn}".encode()).hexdigest() if turn else own

    @cached_property
    def has_profile(self) -> bool:
        return bool(self.hashed) and pixels.has_profile(self.path)  # Hashing refuses a pipe.

    def decoded(self, shrink: bool) -> Image.Image:
        hashed = self.hashed
        with _reading(self.path):
            image = pixels.decode(self.path, self._orientation, shrink)
        if self._hashed(hashed).sha256 != hashed.sha256:
            raise UnreadablePhoto(self.path, "it changed while snoc was at work; try again")
        return image

    @cached_property
    def _orientation(self) -> int | None:
        """That of its sidecar, unless it only repeats the photo's own."""
        if (orientation := sidecar_orientation(self.path)) is None:
            return None
        with _reading(self.path), pixels.opened(self.path) as file:
            return None if orientation == pixels.own_orientation(file) else orientation

    def _hashed(self, known: Hashed | None) -> Hashed:
        """Reading a library takes an hour, so a file is hashed again only if it was touched."""
        with _reading(self.path):
            status = self.path.stat()
            if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device might never end.
                kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
                raise ValueError(f"it is {kind}, not a file")
            if not status.st_size:
                raise ValueError("it is empty")
            # A program can set the time of a file's last write back, but not that of its change.
            stamp = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
            if known and known.stamp == stamp:
                return known
            is_settled = time.time() - status.st_ctime > SETTLED_SECONDS
            return Hashed(stamp if is_settled else None, file_sha256(self.path))


@dataclass(eq=False)
class Encoded(_DecodedOnce):
    """A file's content. It gives what that file gives."""

    content: bytes = field(repr=False)
    name: str = ""
    private: ClassVar[bool] = True

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def has_profile(self) -> bool:
        return pixels.has_profile(BytesIO(self.content))

    def decoded(self, shrink: bool) -> Image.Image:
        with _reading(Path(self.name or "The data")):
            if not self.content:
                raise ValueError("it is empty")
            return pixels.decode(BytesIO(self.content), None, shrink)


@dataclass(frozen=True, eq=False)
class InMemory:
    image: Image.Image
    name: str = ""
    private: bool = True

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(f"{self.image.size}".encode() + self.image.tobytes()).hexdigest()

    def open(self) -> Image.Image:
        return self.image


@dataclass(frozen=True)
class Photo:
    """A scanned one. It keeps no pixels, since a data set holds many thousands."""

    folder: str
    name: str  # its path under the folder, with forward slashes
    sha256: str
    width: int
    height: int
    donor: bool = False
    has_profile: bool = False
    sketch: str = field(default="", repr=False)  # 8 by 8 pixels, by which its copies are found
    private: ClassVar[bool] = False

    @classmethod
    def read(cls, folder: Path, name: str, donor: bool = False) -> "Photo":
        """Decodes all of the file, so that a truncated one is found now and not hours later."""
        photo = OnDisk(folder / name)
        image = photo.decoded(shrink=True)
        place, size = (as_text(folder.as_posix()), as_text(name)), pixels.full_size(image)
        sketch = b64encode(image.resize((8, 8), Image.Resampling.BOX).tobytes()).decode()
        return cls(*place, photo.sha256, *size, donor, photo.has_profile, sketch)

    @property
    def path(self) -> Path:
        return as_path(self.folder) / as_path(self.name)

    def open(self) -> Image.Image:
        if (photo := OnDisk(self.path)).sha256 != self.sha256:
            raise UnreadablePhoto(self.path, "it has changed since the scan; run `dvc repro`")
        return photo.decoded(shrink=True)


def pixels_key(photo: Picture) -> str:
    """What a cache knows it by. Under `sha256` it may hold features of unconverted colours."""
    is_converted = isinstance(photo, OnDisk | Encoded | Photo) and photo.has_profile
    return f"{photo.sha256}-srgb" if is_converted else photo.sha256


def picture(photo: Source) -> Picture:
    if hasattr(photo, "private"):
        return cast(Picture, photo)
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
    with _reading(Path(getattr(photo, "filename", "") or "image")):
        return InMemory(pixels.as_shown(photo))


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
    is_single = isinstance(photos, kinds) or hasattr(photos, "read") or hasattr(photos, "private")
    if isinstance(photos, np.ndarray):  # A stack of photos has one axis more.
        is_single = photos.ndim == 2 or photos.shape[2:] in ((3,), (4,))
    return [cast(Source, photos)] if is_single else cast(Iterable[Source], photos)


def in_full(photo: Picture) -> Image.Image:
    """Not shrunk, for a person to look at."""
    return photo.decoded(shrink=False) if isinstance(photo, _DecodedOnce) else photo.open()


def open_image(path: Path) -> Image.Image:
    return in_full(OnDisk(path))


def scan(images: Path, donors: Path | None, skip_unreadable: bool) -> list[Photo]:
    """Every photo and donor. A photo's place in this list is its row in all the stores."""
    files = [(images, name, False) for name in photo_names(images)]
    if not files:
        raise SnocError(f"{images} holds no photos ({' '.join(sorted(SUFFIXES))}).")
    if donors:
        files += [(donors, name, True) for name in photo_names(donors)]
    return read_photos(files, skip_unreadable)


def read_photos(files: Sequence[tuple[Path, str, bool]], skip_unreadable: bool) -> list[Photo]:
    """`files` are the arguments of `Photo.read`. One error names all that are unreadable."""
    read = list(progress(ahead(_photo_or_error, files), "scan", "photo", len(files)))
    photos = [photo for photo in read if isinstance(photo, Photo)]
    unreadable = [error for error in read if isinstance(error, UnreadablePhoto)]
    if unreadable and not skip_unreadable:
        listing = "".join(f"\n  {printable(error.path)}: {error.cause}" for error in unreadable)
        raise SnocError(
            f"These files cannot be read as photos:{listing}\n"
            "Replace or remove them, or set data.on_bad_image: skip."
        )
    if unreadable:
        paths = [error.path for error in unreadable]
        log.warning(f"Unreadable photos skipped: {len(paths)} ({first_few(paths)}).")
    return photos


def _photo_or_error(file: tuple[Path, str, bool]) -> Photo | UnreadablePhoto:
    try:
        return Photo.read(*file)
    except UnreadablePhoto as error:
        return error


def save_photos(photos: list[Photo], path: Path) -> None:
    FORMAT.write(path, {"photos": [astuple(photo) for photo in photos]})


def load_photos(path: Path) -> list[Photo]:
    return [Photo(*fields) for fields in FORMAT.read(path)["photos"]]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong with a photo becomes an `UnreadablePhoto`."""
    try:
        yield
    except Image.DecompressionBombError:
        cause = f"it has more than {pixels.MAX_PIXELS:,} pixels; scale it down"
    except UnidentifiedImageError:
        cause = "it is in no known image format"
    except pixels.UNREADABLE as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
    else:
        return
    if "MAX_TEXT" in cause:
        limit = pixels.MAX_PNG_TEXT_BYTES
        cause = f"it has more than {limit:,} bytes of text; save it without metadata"
    raise UnreadablePhoto(path, cause) from None
