"""Which column holds what, in a table or among the keys of JSON Lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from snoc.datasets.captions.record import (
    Columns,
    Malformed,
    Record,
    as_captions,
    as_file,
    as_group,
    as_name,
    as_split,
)
from snoc.runtime.errors import did_you_mean, first_few

USUAL_NAMES = {
    "image": [
        *("file_name", "file", "file_path", "path", "image", "image_name", "image_file"),
        *("image_path", "img", "photo", "picture"),
    ],
    "caption": ["caption", "captions", "text", "sentence", "sentences", "description", "comment"],
}
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")


@dataclass(frozen=True)
class Header:
    """The position of each column that matters."""

    captions: list[int]
    image: int | None
    id: int | None
    split: int | None
    group: int | None

    @classmethod
    def of(cls, names: Sequence[str], columns: Columns) -> "Header":
        images, captions = _images(names, columns), _captions(names, columns)
        ids = _find(names, ["image_id"])
        groups = _find(names, [columns.group]) if columns.group else []
        if not images and (columns.image or not ids):
            raise _absent("image", columns.image, names)
        if not captions:
            raise _absent("caption", columns.caption, names)
        if columns.group and not groups:
            raise _absent("group", columns.group, names)
        if len(images) > 1:
            raise _ambiguous("image", [names[i] for i in images])
        if len({_stem(names[i]) for i in captions}) > 1:
            raise _ambiguous("caption", [names[i] for i in captions])
        others = images, ids, _find(names, ["split"]), groups
        return cls(captions, *(found[0] if found else None for found in others))

    def record(self, cells: Sequence[object], where: str) -> Record:
        def cell(position: int | None) -> object:
            return None if position is None or position >= len(cells) else cells[position]

        file = as_file(cell(self.image), where)
        name = as_name(cell(self.id), where) or file
        if name is None:
            raise Malformed(f"{where} names no photo. Give each row its photo's file name.")
        if self.image is None and PurePosixPath(name).suffix:  # an "image_id" of file names
            file = as_file(name, where)
        return Record(
            int(name) if _WHOLE_NUMBER.fullmatch(name) else name,
            file,
            tuple(text for at in self.captions for text in as_captions(cell(at), where)),
            as_split(cell(self.split), where),
            as_group(cell(self.group), where),
        )


def likeness(names: Sequence[str], columns: Columns) -> int:
    """How many of the two columns that every header has are among these names."""
    photo = _images(names, columns) or _find(names, ["image_id"])
    return bool(photo) + bool(_captions(names, columns))


def _images(names: Sequence[str], columns: Columns) -> list[int]:
    return _find(names, [columns.image] if columns.image else USUAL_NAMES["image"])


def _captions(names: Sequence[str], columns: Columns) -> list[int]:
    """Numbered columns, as "caption 1" to "caption 5", count as one name."""
    if columns.caption and (exact := _find(names, [columns.caption])):
        return exact
    wanted = {*map(_key, [columns.caption] if columns.caption else USUAL_NAMES["caption"])}
    return [i for i, name in enumerate(names) if wanted & {_key(name), _stem(name)}]


def _find(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    keys = {*map(_key, wanted)}
    return [i for i, name in enumerate(names) if _key(name) in keys]


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _stem(name: str) -> str:
    return _key(name).rstrip("0123456789")


def _absent(role: str, given: str | None, names: Sequence[str]) -> Malformed:
    found = first_few([f"{name!r:.40}" for name in names if name.strip()], limit=10)
    if given:
        return Malformed(f"it has no column {given!r}, only {found}.{did_you_mean(given, names)}")
    return Malformed(
        f"it has no {role} column among {found}. Name that column {USUAL_NAMES[role][0]!r} in a "
        f"header row, or set data.columns.{role} (`snoc init --{role}-column`)."
    )


def _ambiguous(role: str, names: Sequence[str]) -> Malformed:
    return Malformed(
        f"{' or '.join(map(repr, names))} could be its {role} column. "
        f"Keep one, or set data.columns.{role} (`snoc init --{role}-column`)."
    )
