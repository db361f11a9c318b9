"""Sharing photos out between train, val and test."""

import logging
from collections.abc import Sequence
from pathlib import Path

from snoc.datasets.matching import Captioned
from snoc.datasets.params import DataParams
from snoc.datasets.paths import plain, resolve
from snoc.runtime.errors import SnocError, first_few
from snoc.store.files import digest, read_lines

log = logging.getLogger(__name__)

SPLITS = ("train", "val", "test")


def split(photos: Sequence[Captioned], params: DataParams) -> dict[str, list[Captioned]]:
    """By the lists in `data.splits`, else as the captions file says, else by a hash."""
    if params.splits:
        names = _listed(photos, params.splits, params.on_bad_image == "skip")
        _warn_of_unplaced(photos, names, params.splits)
    elif any(photo.record.split for photo in photos):
        names = [photo.record.split for photo in photos]
        _warn_of_unplaced(photos, names, params.captions)
    else:
        names = [_hashed(photo, params) if photo.record.captions else None for photo in photos]
    _refuse_parted_groups(photos, names)
    return {s: [p for p, name in zip(photos, names, strict=True) if name == s] for s in SPLITS}


def _warn_of_unplaced(photos: Sequence[Captioned], names: Sequence[str | None], by: Path) -> None:
    pairs = zip(photos, names, strict=True)
    if unplaced := [p.photo.name for p, name in pairs if p.record.captions and not name]:
        log.warning(f"{by} gives no split for {first_few(unplaced)}. Left out.")


def _refuse_parted_groups(photos: Sequence[Captioned], names: Sequence[str | None]) -> None:
    homes: dict[str, str] = {}
    for (_, photo, record), name in zip(photos, names, strict=True):
        if record.group and name and homes.setdefault(record.group, name) != name:
            raise SnocError(
                f"The group {record.group!r} has photos in both {homes[record.group]} and {name} "
                f"({photo.name}). Put them in one split, or set data.columns.group: null."
            )


def _hashed(photo: Captioned, params: DataParams) -> str:
    """By content, so that a photo keeps its split when the data set grows, and copies share one."""
    key = digest([params.split_seed, photo.record.group or photo.photo.sha256])
    draw = int(key, 16) / 16 ** len(key)
    if draw < params.test_share:
        return "test"
    return "val" if draw < params.test_share + params.val_share else "train"


def _listed(photos: Sequence[Captioned], folder: Path, skip_unknown: bool) -> list[str | None]:
    lists = {name: list(map(plain, read_lines(folder / f"{name}.txt"))) for name in SPLITS}
    listed = [entry for entries in lists.values() for entry in entries]
    found = zip(listed, resolve(listed, [photo.name for _, photo, _ in photos]), strict=True)
    places = {entry: fits[0] for entry, fits in found if len(fits) == 1}
    places |= {plain(p.record.file): place for place, p in enumerate(photos) if p.record.file}
    places |= {plain(str(photo.record.id)): place for place, photo in enumerate(photos)}

    names: list[str | None] = [None] * len(photos)
    for name, entries in lists.items():
        path = folder / f"{name}.txt"
        if unknown := [entry for entry in entries if entry not in places]:
            problem = f"{path} lists {first_few(unknown)}, which the captions file lacks."
            if not skip_unknown:
                raise SnocError(f"{problem}\nMend the list, or set data.on_bad_image: skip.")
            log.warning(f"{problem} Skipped.")
        for entry in (entry for entry in entries if entry in places):
            if (other := names[places[entry]]) not in (None, name):
                raise SnocError(f"{entry} is in both {other}.txt and {name}.txt of {folder}.")
            names[places[entry]] = name
    return names
