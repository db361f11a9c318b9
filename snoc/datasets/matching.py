"""Finding the photo that each record of a captions file describes."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from snoc.datasets.captions import Record
from snoc.datasets.params import DataParams
from snoc.datasets.photos import Photo
from snoc.runtime.errors import SnocError, first_few

log = logging.getLogger(__name__)


class Captioned(NamedTuple):
    row: int  # the photo's row in the stores
    photo: Photo
    record: Record


def match_photos(
    records: Sequence[Record], photos: Sequence[Photo], params: DataParams
) -> list[Captioned]:
    """A record's file is a path under the photo folder, or the end of exactly one.

    Failing that it may differ in letter case, as Windows and macOS allow, or lack the suffix.
    """
    whole = {plain(photo.name): row for row, photo in enumerate(photos) if not photo.donor}
    endings, loose = defaultdict(list), defaultdict(list)
    for name, row in whole.items():
        for ending in _endings(name):
            endings[ending].append(row)
            loose[ending.casefold()].append(row)
            loose[ending.casefold().rpartition(".")[0]].append(row)

    matched, missing = [], []
    for record in records:
        name = plain(record.file or str(record.id))
        exact = [whole[ending] for ending in _endings(name) if ending in whole]
        rows = exact[:1] or endings.get(name) or loose.get(name.casefold(), [])
        if len(rows) > 1:
            raise SnocError(
                f"{params.captions} names {name}, which could be any of "
                f"{first_few([photos[row].name for row in rows])}. Give its folder too."
            )
        if rows:
            matched.append(Captioned(rows[0], photos[rows[0]], record))
        else:
            missing.append(name)

    if missing:
        problem = (
            f"{params.captions} names {len(missing)} photo{'s' * (len(missing) > 1)} "
            f"that {params.images} lacks: {first_few(missing)}."
        )
        if params.on_bad_image == "fail":
            raise SnocError(f"{problem}\nAdd what is missing, or set data.on_bad_image: skip.")
        log.warning(f"{problem} Skipped.")
    return sorted(matched, key=lambda captioned: captioned.row)


def plain(name: str) -> str:
    """The same for a path as Windows, macOS (which decomposes accents) and Linux write it."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).as_posix()


def _endings(name: str) -> Iterator[str]:
    parts = name.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
