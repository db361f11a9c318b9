"""From rows to records. Every table and every list of records comes through here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from snoc.datasets.captions.columns import (
    absent,
    ambiguous,
    caption_columns,
    choose,
    find,
    image_columns,
    stem,
)
from snoc.datasets.captions.markup import without_html
from snoc.datasets.captions.photo_cells import as_files
from snoc.datasets.captions.record import (
    FLAGGED,
    FLAGS,
    Columns,
    LeftOut,
    Malformed,
    Part,
    Record,
    as_captions,
    as_group,
    as_name,
    as_split,
    is_set,
)

Cells = tuple[str, Sequence[object]]  # a row's place in its file, and its values

_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")


@dataclass(frozen=True)
class Header:
    """The positions of the columns that matter."""

    names: Sequence[str]
    captions: list[int]
    images: list[int]
    flags: list[int]
    id: int | None
    split: int | None
    group: int | None

    @classmethod
    def of(cls, names: Sequence[str], columns: Columns) -> "Header":
        images, captions = image_columns(names, columns), caption_columns(names, columns)
        groups = find(names, [columns.group]) if columns.group else []
        if not images:
            raise absent("image", columns.image, names)
        if not captions:
            raise absent("caption", columns.caption, names)
        if columns.group and not groups:
            raise absent("group", columns.group, names)
        if len({stem(names[i]) for i in captions}) > 1:
            raise ambiguous("caption", [names[i] for i in captions])
        single = find(names, ["image_id"]), find(names, ["split"]), groups
        firsts = [found[0] if found else None for found in single]
        return cls(names, captions, images, find(names, FLAGS), *firsts)

    def read(self, rows: Iterable[Cells]) -> Iterator[Part]:
        has_captions = False
        for where, cells in rows:
            for part in self._parts(dict(enumerate(cells)), where):
                has_captions |= isinstance(part, Record) and bool(part.captions)
                yield part
        if not has_captions:
            raise Malformed(
                f"it holds no caption under {self.names[self.captions[0]]!r}. "
                f"Fill that in, or {choose('caption')}."
            )

    def _parts(self, row: dict[int | None, object], where: str) -> Iterator[Part]:
        photos = self._photos(row, where)
        texts = [without_html(row.get(at), where) for at in self.captions]
        captions = tuple(caption for text in texts for caption in as_captions(text, where))
        if captions and not photos:  # A row with neither is a shop's variant, and loses nothing.
            raise Malformed(f"{where} names no photo. Give each row its photo's file name.")
        if len(photos) == len(captions) > 1:
            raise Malformed(
                f"{where} has {len(photos)} photos and as many captions, which may be one each or "
                "all for all. Give each photo a row of its own."
            )
        if any(is_set(row.get(at)) for at in self.flags):
            captions = ()
            yield LeftOut(FLAGGED, where)
        elif photos and not captions:
            yield LeftOut("rows without a caption", where)
        split, group = as_split(row.get(self.split), where), as_group(row.get(self.group), where)
        for name, file in photos:
            photo_id = int(name) if _WHOLE_NUMBER.fullmatch(name) else name
            yield Record(photo_id, file, captions, split, group)

    def _photos(self, row: dict[int | None, object], where: str) -> list[tuple[str, str | None]]:
        """The id and the file of each photo that a row names."""
        own_id, files = as_name(row.get(self.id), where), self._files(row, where)
        if own_id and (not files or (self.images == [self.id] and not _has_suffix(own_id))):
            return [(own_id, None)]
        return [(own_id or file, file) for file in files]

    def _files(self, row: dict[int | None, object], where: str) -> list[str]:
        """Of columns that agree, as a photo's name and its path do, the one that says most."""
        filled = [files for at in self.images if (files := as_files(row.get(at), where))]
        if len(filled) > 1 and len({tuple(map(_bare_name, files)) for files in filled}) > 1:
            raise ambiguous("image", [self.names[at] for at in self.images])
        return max(filled, key=lambda files: len(files[0]), default=[])


def _has_suffix(name: str) -> bool:
    return bool(PurePosixPath(name).suffix)


def _bare_name(file: str) -> str:
    return PurePosixPath(file).stem
