"""Finding photos, identifying them by content, and decoding them."""

import logging
import os
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from snoc.console import progress
from snoc.errors import SnocError, first_few
from snoc.store.files import Format, file_sha256

log = logging.getLogger(__name__)
register_heif_opener()

FORMAT = Format("photo list", 1)
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".heic", ".heif"}
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


@dataclass(frozen=True)
class Photo:
    folder: str
    name: str  # its path under the folder, with forward slashes
    sha256: str
    width: int
    height: int
    donor: bool = False

    @classmethod
    def read(cls, folder: Path, name: str, donor: bool = False) -> "Photo":
        """Decodes all of the file, so that a truncated one is found now and not hours later."""
        path = folder / name
        return cls(folder.as_posix(), name, file_sha256(path), *open_image(path).size, donor)

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)

    def open(self) -> Image.Image:
        return open_image(self.path)


def open_image(path: Path) -> Image.Image:
    """The photo as a viewer shows it: upright, RGB, on white where it is transparent."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
    except UNREADABLE as error:
        raise SnocError(f"{path} cannot be read as a photo: {error}") from None
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def photo_names(folder: Path) -> list[str]:
    """The photos under a folder, at any depth and through links, without hidden files."""
    if not folder.is_dir():
        raise SnocError(f"{folder} is not a folder of photos.")
    return sorted(path.relative_to(folder).as_posix() for path in _walk(folder, ()))


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    for entry in os.scandir(folder):
        path = folder / entry.name
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(path, (*ancestors, real))
        elif path.suffix.lower() in SUFFIXES:
            yield path


def scan(images: Path, donors: Path | None, skip_unreadable: bool) -> list[Photo]:
    """Every photo and donor. A photo's place in this list is its row in all the stores."""
    files = [(images, name, False) for name in photo_names(images)]
    if not files:
        raise SnocError(f"{images} holds no photos ({' '.join(sorted(SUFFIXES))}).")
    if donors:
        files += [(donors, name, True) for name in photo_names(donors)]
    photos, unreadable = [], []
    for folder, name, donor in progress(files, "scan", "photo"):
        try:
            photos.append(Photo.read(folder, name, donor))
        except (SnocError, OSError):
            unreadable.append(folder / name)
    if unreadable and not skip_unreadable:
        listing = "".join(f"\n  {path}" for path in unreadable)
        raise SnocError(
            f"These files cannot be read as photos:{listing}\n"
            "Replace or remove them, or set data.on_bad_image: skip."
        )
    if unreadable:
        log.warning(f"Unreadable photos skipped: {len(unreadable)} ({first_few(unreadable)}).")
    return photos


def save_photos(photos: list[Photo], path: Path) -> None:
    FORMAT.write(path, {"photos": [astuple(photo) for photo in photos]})


def load_photos(path: Path) -> list[Photo]:
    return [Photo(*fields) for fields in FORMAT.read(path)["photos"]]
