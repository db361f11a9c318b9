"""Photos and boxes as small pictures that live inside the page."""

import logging
from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from math import ceil, floor
from pathlib import Path

from markupsafe import Markup
from PIL import Image

from snoc.datasets.photos import Photo, UnreadablePhoto
from snoc.runtime.errors import first_few

log = logging.getLogger(__name__)

THUMBNAIL = 420  # pixels of the long side
CROP = 128


class Pictures:
    """Makes data URLs, and None of a photo that cannot be read: a clone may have no photos."""

    def __init__(self) -> None:
        self.absent: set[Path] = set()

    def thumbnail(self, photo: Photo) -> Markup | None:
        return self._picture(photo, (0, 0, 1, 1), THUMBNAIL)

    def crop(self, photo: Photo, box: Sequence[float]) -> Markup | None:
        return self._picture(photo, box, CROP)

    def warn(self) -> None:
        if self.absent:
            log.warning(
                f"The report has placeholders for {len(self.absent)} photos that are missing or "
                f"unreadable: {first_few(sorted(self.absent), 3)}."
            )

    def _picture(self, photo: Photo, box: Sequence[float], side: int) -> Markup | None:
        try:
            image = photo.open()
        except UnreadablePhoto:
            self.absent.add(photo.path)
            return None
        left, top = floor(box[0] * image.width), floor(box[1] * image.height)
        right, bottom = ceil(box[2] * image.width), ceil(box[3] * image.height)
        image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
        image.thumbnail((side, side), Image.Resampling.LANCZOS)
        encoded = BytesIO()
        image.save(encoded, "WEBP", quality=65, method=2)
        return Markup("data:image/webp;base64,{}").format(b64encode(encoded.getvalue()).decode())
