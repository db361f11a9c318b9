"""Sharing photos out between train, val and test."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from snoc.datasets.matching import Captioned, plain
from snoc.datasets.params import DataParams
from snoc.runtime.errors import SnocError, first_few
from snoc.store.files import digest, read_lines

log = logging.getLogger(__name__)

SPLITS = ("train", "val", "test")


def split(photos: Sequence[Captioned], params: DataParams) -> dict[str, list[Captioned]]:
    """By the lists in `data.splits`, else as the captions file says, else by a hash."""
    if params.splits:
        names = _listed(photos, params.splits, params.on_bad_image == "skip")
    elif any(photo.record.split for photo in photos):
        names = [photo.record.split for photo in photos]
        if unplaced := [p.photo.name for p in photos if p.record.captions and not p.record.split]:
            log.warning(f"{params.captions} gives no split for {first_few(unplaced)}. Left out.")
    else:
        names = [_hashed(photo, params) if photo.record.captions else None for photo in photos]
    _refuse_parted_groups(photos, names)
    return {s: [p for p, name in zip(photos, names, strict=True) if name == s] for s in SPLITS}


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
    bare_names = Counter(Path(photo.name).name for _, photo, _ in photos)
    places: dict[str, int] = {}
    for place, (_, photo, record) in enumerate(photos):
        bare = Path(photo.name).name
        places |= {plain(bare): place} if bare_names[bare] == 1 else {}
        places |= {plain(photo.name): place, plain(record.file or photo.name): place}
    places |= {plain(str(photo.record.id)): place for place, photo in enumerate(photos)}

    names: list[str | None] = [None] * len(photos)
    for name in SPLITS:
        path = folder / f"{name}.txt"
        entries = [plain(line) for line in read_lines(path)]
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
