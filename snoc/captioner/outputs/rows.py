"""The rows of a results file while a run changes them, on disk so that memory stays level."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

from snoc.captioner.outputs.tables import Row
from snoc.runtime.errors import SnocError


class Entry(NamedTuple):
    key: str
    row: Row
    sha256: str | None = None  # of its photo, once this run has come to it
    is_own: bool = False  # whether this run wrote it


class Rows:
    """An ordered mapping, in a temporary database that vanishes with the process."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._execute("CREATE TABLE rows (key TEXT UNIQUE, entry TEXT)")

    def __iter__(self) -> Iterator[Entry]:
        found = self._execute("SELECT entry FROM rows ORDER BY rowid")
        return (Entry(*json.loads(entry)) for (entry,) in found)

    def get(self, key: str) -> Entry | None:
        found = self._execute("SELECT entry FROM rows WHERE key = ?", ascii(key)).fetchone()
        return Entry(*json.loads(found[0])) if found else None

    def put(self, entry: Entry, last: bool = False) -> None:
        """It keeps the place of the one that it replaces, unless it is to come `last`."""
        statement = (
            "REPLACE INTO rows VALUES (?1, ?2)"
            if last
            else "INSERT INTO rows VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET entry = ?2"
        )
        self._execute(statement, ascii(entry.key), json.dumps(entry))

    def close(self) -> None:
        self._database.close()

    def _execute(self, statement: str, *values: str) -> Any:
        try:
            return self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise SnocError(
                f"A temporary file for --results cannot be written: {error}.\n"
                "Free some space or set TMPDIR, and run the command again: finished work is kept."
            ) from None
