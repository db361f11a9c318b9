"""Identifying photos by content, and decoding them."""

import logging
import stat
import warnings
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image, PngImagePlugin, UnidentifiedImageError
from pillow_heif import register_heif_opener

from snoc.datasets.folders import SUFFIXES, photo_names
from snoc.datasets.pixels import UNREADABLE, into_shown
from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError, first_few, printable
from snoc.runtime.parallel import ahead
from snoc.store.files import Format, file_sha256, write_bytes

log = logging.getLogger(__name__)
register_heif_opener()

Size = tuple[int, int]  # width and height
Needed = Callable[[Size], Size]

FORMAT = Format("photo list", 1)

# A JPEG can be decoded at 1/2, 1/4 or 1/8 of its size. That is a coarser filter than resizing's, so
# it leaves this many times the pixels that are needed along each side.
MARGIN = 1.5

# Pillow's own limit is below a phone's 200 megapixels. It refuses twice its setting, before it
# decodes anything, and warns from the setting on.
MAX_PIXELS = 250_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)

# Editors and image generators keep their history in a PNG's text, of which Pillow takes only 1 MB.
MAX_PNG_TEXT_BYTES = 128_000_000
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = MAX_PNG_TEXT_BYTES


class UnreadablePhoto(SnocError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{printable(self.path)} cannot be read as a photo: {self.cause}."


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


def open_image(path: Path, needed: Needed | None = None) -> Image.Image:
    """`needed` gives the size that it will be resized to, so that a large JPEG can come smaller."""
    require_file(path)
    return _decoded(path, path, needed)


def decode_image(content: bytes, name: str, needed: Needed | None = None) -> Image.Image:
    """As `open_image` does a file with this content."""
    if not content:
        raise UnreadablePhoto(Path(name), "it is empty")
    return _decoded(BytesIO(content), Path(name), needed)


def save_jpeg(image: Image.Image, path: Path, quality: int, comment: bytes = b"") -> None:
    """Given a path, Pillow overlooks a full disk and leaves the file cut short."""
    encoded = BytesIO()
    image.save(encoded, "JPEG", quality=quality, comment=comment)
    write_bytes(path, encoded.getvalue())


def require_file(path: Path) -> None:
    """Reading a pipe or a device might never end."""
    try:
        status = path.stat()
    except OSError as error:
        raise UnreadablePhoto(path, error.strerror or str(error)) from None
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
        raise UnreadablePhoto(path, f"it is {kind}, not a file")
    if not status.st_size:
        raise UnreadablePhoto(path, "it is empty")


def _decoded(source: Path | BytesIO, path: Path, needed: Needed | None) -> Image.Image:
    try:
        with Image.open(source) as file:
            if needed:
                width, height = needed(file.size)
                file.draft(None, (round(width * MARGIN), round(height * MARGIN)))
            file.load()
            return into_shown(file)
    except Image.DecompressionBombError:
        cause = f"it has more than {MAX_PIXELS:,} pixels; scale it down"
    except UnidentifiedImageError:
        cause = "it is in no known image format"
    except UNREADABLE as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
    if "MAX_TEXT" in cause:
        cause = f"it has more than {MAX_PNG_TEXT_BYTES:,} bytes of text; save it without metadata"
    raise UnreadablePhoto(path, cause)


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
