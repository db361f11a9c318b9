"""Finding the photo that each record of a captions file describes."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from snoc.datasets.captions import Record
from snoc.datasets.captions.record import Malformed, merge
from snoc.datasets.params import DataParams
from snoc.datasets.paths import resolve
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
    rows = [row for row, photo in enumerate(photos) if not photo.donor]
    names, paths = [r.file or str(r.id) for r in records], [photos[row].name for row in rows]
    matched, missing = [], []
    for record, name, places in zip(records, names, resolve(names, paths), strict=True):
        if len(places) > 1:
            raise SnocError(
                f"{params.captions} names {name}, which could be any of "
                f"{first_few([paths[place] for place in places])}. Give its folder too."
            )
        if places:
            matched.append((rows[places[0]], record))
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
    try:
        return [Captioned(row, photos[row], record) for row, record in _joined(matched)]
    except Malformed as error:
        raise SnocError(f"In {params.captions}, {error}") from None


def _joined(matched: Sequence[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """By row. Records that spell one file's name in two ways, for want of an id, become one."""
    owners = dict(reversed(matched))
    owners |= {row: record for row, record in reversed(matched) if _has_own_id(record)}
    parts = [
        (row, r if _has_own_id(r) else replace(r, id=owners[row].id, file=owners[row].file))
        for row, r in sorted(matched, key=lambda pair: pair[0])
    ]
    rows = {record.id: row for row, record in parts}
    return [(rows[record.id], record) for record in merge(record for _, record in parts)]


def _has_own_id(record: Record) -> bool:
    return not (record.file or "").endswith(str(record.id))
