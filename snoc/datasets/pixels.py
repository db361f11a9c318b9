"""A decoded photo as a viewer shows it: upright, RGB, and on white where it is transparent."""

import struct
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from snoc.datasets.turns import TO_UPRIGHT, Turn

UNREADABLE = (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, struct.error)

# Pillow takes 4 bytes a pixel, and each step makes a copy. Above this many, that is too much.
LARGE = 52_000_000
STRIP_PIXELS = 2_000_000
SPOOL_BYTES = 250_000_000  # of finished strips that may wait in memory, and not in a file

_TURN = "snoc.turn"  # among an image's `info`
_UNBOUNDED = ("I", "F")  # These modes have no agreed range, so a photo's own is used.

Box = tuple[int, int, int, int]
Range = tuple[float, float]


def as_shown(image: Image.Image) -> Image.Image:
    """A new image. The given one stays as it is."""
    turn = _turn(image)
    return _marked(_rgb(_turned(image, turn), _range(image)), turn)


def into_shown(image: Image.Image) -> Image.Image:
    """The same pixels as `as_shown`. It uses the image up, so a large one is never held twice."""
    if not is_large(image):
        return as_shown(image)
    turn = _turn(image)
    if image.mode == "RGB" and not turn and not image.has_transparency_data:
        return image
    size, levels, strips = image.size, _range(image), list(_strips(image))
    with SpooledTemporaryFile(SPOOL_BYTES) as spool:
        for strip in strips:
            spool.write(_rgb(_turned(image.crop(strip), turn), levels).tobytes())
        image.close()
        spool.seek(0)
        shown = Image.new("RGB", turn.size(*size) if turn else size)
        for strip in strips:
            left, top, right, bottom = map(int, turn.box(strip, *size) if turn else strip)
            width, height = right - left, bottom - top
            part = Image.frombytes("RGB", (width, height), spool.read(3 * width * height))
            shown.paste(part, (left, top))
    return _marked(shown, turn)


def is_large(image: Image.Image) -> bool:
    return image.width * image.height > LARGE


def applied_turn(shown: Image.Image) -> Turn | None:
    """What made this photo upright, for boxes that were drawn on its stored pixels."""
    turn: Turn | None = shown.info.get(_TURN)
    return turn


def _marked(shown: Image.Image, turn: Turn | None) -> Image.Image:
    if turn:
        shown.info = {_TURN: turn}  # without the EXIF block, which would turn it once more
    return shown


def _turn(image: Image.Image) -> Turn | None:
    # ImageOps.exif_transpose also rewrites the EXIF block, and fails on tags that cameras mistype.
    try:
        return TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except UNREADABLE:  # A viewer shows a photo whose EXIF block is broken.
        return None


def _turned(image: Image.Image, turn: Turn | None) -> Image.Image:
    return image.transpose(turn.method) if turn else image


def _rgb(image: Image.Image, levels: Range | None) -> Image.Image:
    # Pillow's own conversion clips deep grey to 0..255, which leaves it all white or all black.
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif levels:
        black, white = levels
        scaled = (_grey(image) - black) / (white - black or 1) * 255
        image = Image.fromarray(scaled.round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _range(image: Image.Image) -> Range | None:
    if image.mode not in _UNBOUNDED:
        return None
    greys = (_grey(image.crop(strip)) for strip in _strips(image))
    ends = [end for grey in greys for end in (grey.min(), grey.max())]
    return min(ends), max(ends)


def _grey(image: Image.Image) -> NDArray[np.float64]:
    return np.nan_to_num(np.asarray(image, np.float64), posinf=0, neginf=0)


def _strips(image: Image.Image) -> Iterator[Box]:
    rows = max(STRIP_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        yield 0, top, image.width, min(top + rows, image.height)
