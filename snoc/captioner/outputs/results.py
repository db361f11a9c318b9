"""One file with a row for each photo, which takes in what the file already holds."""

import csv
import os
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path

from snoc.captioner.outputs.authorship import Authorship, Kept
from snoc.captioner.outputs.guard import Guard, refusal
from snoc.captioner.outputs.rows import Entry, Rows
from snoc.captioner.outputs.tables import (
    OWN_COLUMNS,
    CocoResults,
    Csv,
    ImageFolder,
    OtherKind,
    Row,
    Table,
)
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.datasets.folders import is_photo
from snoc.runtime.errors import printable
from snoc.store.files import atomic

OPTION = "--results"
SAVE_SECONDS = 15
SAVE_SHARE = 0.02  # of the run's time at most. The cache holds what the file does not yet.

Ids = Mapping[Path, int | str]


def results_file(path: Path, ids: Ids, overwrite: bool) -> Writer:
    match path.suffix.lower():
        case ".csv":
            return Catalogue(path, Csv(), ids, overwrite)
        case ".jsonl":
            return Catalogue(path, ImageFolder(), ids, overwrite)
    return Submission(path, CocoResults(), ids, overwrite)


class ResultsFile(Writer):
    """It is saved now and then, and not at all by a run that captions no photo.

    Each save reads the file again, so a person may edit it while the run goes on.
    """

    keeps_order: bool  # of the rows that the file has, or else they come in the run's order

    def __init__(self, path: Path, table: Table, ids: Ids, overwrite: bool) -> None:
        self._path, self._table, self._ids, self._overwrite = path, table, ids, overwrite
        self._real = os.path.realpath(path)
        self._authorship, self._fresh = Authorship(), Rows()
        self._has_rows, self._next_save = False, 0.0

    def check(self, photos: Photos, guard: Guard) -> None:
        guard.claim(self._path, OPTION)
        if is_photo(self._path.name):
            reason = "that is a photo's name. Give a .json, .csv or .jsonl file before the photos"
            raise refusal(self._path, OPTION, reason)
        with self._timed():
            self._load().close()

    def write(self, photo: Captioned) -> None:
        row = self._table.row(photo, self._name(photo.path), self._ids.get(photo.path))
        self._fresh.put(Entry(self._table.key(row), row, photo.sha256))
        self._has_rows = True
        if time.monotonic() >= self._next_save:
            with self._timed(), suppress(PermissionError):  # Excel locks a file that it shows.
                self._save(complete=False)

    def close(self, complete: bool) -> None:
        with closing(self._authorship), closing(self._fresh):
            if self._has_rows:
                self._save(complete).report()

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """The longer the file takes, the later it is saved next."""
        start = time.monotonic()
        yield
        self._next_save = start + max(SAVE_SECONDS, (time.monotonic() - start) / SAVE_SHARE)

    @abstractmethod
    def _name(self, photo: Path) -> str: ...

    @abstractmethod
    def _is_outdated(self, entry: Entry) -> bool:
        """Whether a complete run drops this row, which is about none of its photos."""

    def _is_own(self, entry: Entry, sha256: str | None = None) -> bool:
        said = self._table.said(entry.row)
        return not said[0] or self._authorship.wrote(said, self._places(entry.key, sha256))

    def _save(self, complete: bool) -> Kept:
        kept = Kept(OPTION)
        with closing(self._load()) as rows:
            for fresh in self._fresh:
                if not self._merge(fresh, rows):
                    kept.add(fresh.key)
            current = (e for e in rows if e.sha256 or not (complete and self._is_outdated(e)))
            with (
                atomic(self._path) as scratch,
                scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
            ):
                self._table.write((entry.row for entry in current), file)
            for entry in rows:
                if entry.is_own:
                    places = self._places(entry.key, entry.sha256)
                    self._authorship.note(self._table.said(entry.row), places)
        return kept

    def _merge(self, fresh: Entry, rows: Rows) -> bool:
        """False if a person's row stays in its place."""
        found = rows.get(fresh.key)
        is_taken = (
            not found
            or self._overwrite
            or self._table.said(found.row) == self._table.said(fresh.row)
            or self._is_own(found, fresh.sha256)
        )
        row = found.row if found else {}
        merged = Entry(fresh.key, row | fresh.row if is_taken else row, fresh.sha256, is_taken)
        rows.put(merged, last=not self.keeps_order)
        return is_taken

    def _places(self, key: str, sha256: str | None) -> list[object]:
        return [(self._real, key), *([(self._path.name, sha256)] if sha256 else [])]

    def _load(self) -> Rows:
        rows = Rows()
        try:
            for row in self._read():
                if rows.get(key := self._table.key(row)):
                    raise OtherKind(f"it has several rows for {key!r:.80}")
                rows.put(Entry(key, row))
        except UnicodeDecodeError:
            cause = 'it is not UTF-8 text ("CSV UTF-8" in a spreadsheet)'
        except (OtherKind, ValueError, RecursionError, csv.Error) as error:
            cause = printable(error)
        else:
            return rows
        rows.close()
        reason = f"it exists, and is not {self._table.name}: {cause}. Choose another name"
        raise refusal(self._path, OPTION, reason)

    def _read(self) -> Iterator[Row]:
        with suppress(FileNotFoundError), self._path.open(encoding="utf-8-sig", newline="") as file:
            start = file.read(1024).lstrip()
            file.seek(0)
            if start.startswith("[") and not isinstance(self._table, CocoResults):
                list(CocoResults().read(file))  # Snoc 0.1.0 wrote these under any name.
            elif start:
                yield from self._table.read(file)


class Catalogue(ResultsFile):
    """It grows from run to run, and names each photo by its path from the file's folder."""

    keeps_order = True

    def __init__(self, path: Path, table: Table, ids: Ids, overwrite: bool) -> None:
        super().__init__(path, table, ids, overwrite)
        self._route = lru_cache(partial(_route, path.absolute().parent))

    def _name(self, photo: Path) -> str:
        return self._route(photo.parent) + photo.name

    def _is_outdated(self, entry: Entry) -> bool:
        """Hugging Face cannot load a folder whose metadata names a missing photo."""
        photo = self._path.parent / entry.key
        if os.path.lexists(photo):
            return False
        if entry.key.startswith("../") and not os.path.lexists(photo.parent):
            return False  # Its disk may only be unplugged.
        is_added_to = any(cell for column, cell in entry.row.items() if column not in OWN_COLUMNS)
        return not is_added_to and self._is_own(entry)


class Submission(ResultsFile):
    """It holds the photos of one whole run, since all that it holds is scored."""

    keeps_order = False

    def _name(self, photo: Path) -> str:
        return str(photo)

    def _is_outdated(self, entry: Entry) -> bool:
        return self._overwrite or self._is_own(entry)

    def _is_own(self, entry: Entry, sha256: str | None = None) -> bool:
        """Results come from models. Only a change to a row of snoc's shows a person's hand."""
        is_known = self._authorship.knows((self._real, entry.key))
        return not is_known or super()._is_own(entry, sha256)


def _route(start: Path, folder: Path) -> str:
    """What comes before a file's name to lead from `start` into its folder."""
    folder = folder.absolute()
    if ".." in folder.parts or not folder.is_relative_to(start):
        start, folder = start.resolve(), folder.resolve()  # `..` does not lead back through a link.
    return "".join(f"{part}/" for part in Path(os.path.relpath(folder, start)).parts)
