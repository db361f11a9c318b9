"""Finding photos, identifying them by content, and decoding them."""

import logging
import struct
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError, first_few
from snoc.runtime.parallel import ahead
from snoc.store.files import Format, file_sha256

log = logging.getLogger(__name__)
register_heif_opener()

Size = tuple[int, int]  # width and height

FORMAT = Format("photo list", 1)
SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".heic", ".heif")
}
UNREADABLE = (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, struct.error)
TO_UPRIGHT = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# A JPEG can be decoded at 1/2, 1/4 or 1/8 of its size. That is a coarser filter than resizing's, so
# it leaves this many times the pixels that are needed along each side.
MARGIN = 1.5

# Pillow's own limit is below a phone's 200 megapixels. It refuses twice its setting, before it
# decodes anything, and warns from the setting on.
MAX_PIXELS = 250_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


class UnreadablePhoto(SnocError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} cannot be read as a photo: {self.cause}."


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
        width, height = open_image(path).size
        return cls(folder.as_posix(), name, file_sha256(path), width, height, donor)

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)

    def open(self) -> Image.Image:
        return open_image(self.path)


def open_image(path: Path, needed: Callable[[Size], Size] | None = None) -> Image.Image:
    """`needed` gives the size that it will be resized to, so that a large JPEG can come smaller."""
    try:
        with Image.open(path) as file:
            if needed:
                width, height = needed(file.size)
                file.draft(None, (round(width * MARGIN), round(height * MARGIN)))
            file.load()
            return as_shown(file)
    except Image.DecompressionBombError:
        cause = f"it has more than {MAX_PIXELS:,} pixels; scale it down"
    except UnidentifiedImageError:
        cause = "it is in no known image format" if path.stat().st_size else "it is empty"
    except UNREADABLE as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
    raise UnreadablePhoto(path, cause)


def as_shown(image: Image.Image) -> Image.Image:
    """The photo as a viewer shows it: upright, RGB, on white where it is transparent."""
    return _rgb(_upright(image))


def _upright(image: Image.Image) -> Image.Image:
    # ImageOps.exif_transpose also rewrites the EXIF block, and fails on tags that cameras mistype.
    try:
        turn = TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except UNREADABLE:  # A viewer shows a photo whose EXIF block is broken.
        turn = None
    return image if turn is None else image.transpose(turn)


def _rgb(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips deep grey to 0..255, which leaves it all white or all black.
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):  # These have no agreed range, so their own is used.
        grey = np.nan_to_num(np.asarray(image, np.float64), posinf=0, neginf=0)
        scaled = (grey - grey.min()) / (np.ptp(grey) or 1) * 255
        image = Image.fromarray(scaled.round().astype(np.uint8))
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
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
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
    subfolders = {name.rpartition("/")[0] for root, name, _ in files if root == images} - {""}
    folders = {images / path for name in subfolders for path in Path(name, "photo").parents[:-1]}
    if linked := sorted(filter(Path.is_symlink, folders)):
        log.warning(
            f"DVC does not see changes inside linked folders ({first_few(linked)}). "
            "After one, run `dvc repro --force --single-item scan`."
        )
    return read_photos(files, skip_unreadable)


def read_photos(files: Sequence[tuple[Path, str, bool]], skip_unreadable: bool) -> list[Photo]:
    """`files` are the arguments of `Photo.read`. One error names all that are unreadable."""
    read = list(progress(ahead(_photo_or_error, files), "scan", "photo", len(files)))
    photos = [photo for photo in read if isinstance(photo, Photo)]
    unreadable = [error for error in read if isinstance(error, UnreadablePhoto)]
    if unreadable and not skip_unreadable:
        listing = "".join(f"\n  {error.path}: {error.cause}" for error in unreadable)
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
