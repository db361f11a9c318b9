"""Reference captions, and lists of the photos to score."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from snoc.datasets.captions import Columns, Record, read_captions
from snoc.datasets.folders import is_photo
from snoc.datasets.paths import resolve
from snoc.runtime.errors import SnocError, first_few
from snoc.store.files import read_lines


@dataclass(frozen=True)
class ReferenceFile:
    """Ids are text here, as they are in results that have been read."""

    records: list[Record]

    @classmethod
    def read(cls, path: Path, image: str | None = None, caption: str | None = None) -> Self:
        """`image` and `caption` name columns that do not have the usual names."""
        try:  # with domains, as in nocaps
            return cls(read_captions(path, Columns(image=image, caption=caption, group="domain")))
        except SnocError:  # no domains, or a fault that the second reading reports
            return cls(read_captions(path, Columns(image=image, caption=caption)))

    @property
    def captions(self) -> dict[str, tuple[str, ...]]:
        return {str(record.id): record.captions for record in self.records}

    @property
    def domains(self) -> dict[str, str]:
        return {str(record.id): record.group for record in self.records if record.group}

    def matched(self, results: Mapping[str, str]) -> dict[str, str]:
        """Results under the ids that this file has for their photos, where they give paths."""
        ids = [str(record.id) for record in self.records]
        known = set(ids)
        if known >= results.keys():
            return dict(results)
        files = [record.file or str(record.id) for record in self.records]
        names: dict[str, str] = {}
        for name, places in zip(results, resolve(list(results), files), strict=True):
            is_found = name not in known and is_photo(name) and len(places) == 1
            id = ids[places[0]] if is_found else name
            if names.setdefault(id, name) != name:
                raise SnocError(
                    f"The results {first_few([names[id], name])} both fit the photo {id!r} of the "
                    "references.\nKeep one caption a photo, or give the references' folders too."
                )
        return {id: results[name] for id, name in names.items()}

    def listed(self, path: Path) -> set[str]:
        """The ids of the photos that a list names, by id or by file name."""
        names = set(read_lines(path))
        return {str(photo.id) for photo in self.records if names & {str(photo.id), photo.file}}
