"""Reference captions, and lists of the photos to score."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from snoc.datasets.captions import Columns, Record, read_captions
from snoc.runtime.errors import SnocError
from snoc.store.files import read_lines


@dataclass(frozen=True)
class ReferenceFile:
    """Ids are text here, as they are in results that have been read."""

    records: list[Record]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(read_captions(path, Columns(group="domain")))  # as in nocaps
        except SnocError:  # no domains, or a fault that the second reading reports
            return cls(read_captions(path))

    @property
    def captions(self) -> dict[str, tuple[str, ...]]:
        return {str(record.id): record.captions for record in self.records}

    @property
    def domains(self) -> dict[str, str]:
        return {str(record.id): record.group for record in self.records if record.group}

    def listed(self, path: Path) -> set[str]:
        """The ids of the photos that a list names, by id or by file name."""
        names = set(read_lines(path))
        return {str(photo.id) for photo in self.records if names & {str(photo.id), photo.file}}
