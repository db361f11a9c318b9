"""Many small values by key, which outlast a kill and take no memory."""

import json
import logging
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from snoc.store.files import digest

log = logging.getLogger(__name__)

# With a write-ahead log, a commit outlasts its process and does not wait for the disk.
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS notes_1 (key TEXT PRIMARY KEY, value BLOB, crc INT) WITHOUT ROWID;
"""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Notes:
    """An SQLite file. Keys and values are anything that JSON can hold.

    No work depends on it: if it cannot be used it warns once, and from then on holds nothing.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._failed = path, False
        self._database: sqlite3.Connection | None = None

    def get(self, key: object) -> Any:
        """None if it is absent, or fails its checksum."""
        match self._execute("SELECT value, crc FROM notes_1 WHERE key = ?", digest(key)):
            case (bytes(value), crc) if zlib.crc32(value) == crc:
                return json.loads(value)
        return None

    def put(self, key: object, value: object) -> None:
        encoded = json.dumps(value).encode()
        self._execute(
            "INSERT INTO notes_1 VALUES (?1, ?2, ?3) ON CONFLICT (key) "
            "DO UPDATE SET value = ?2, crc = ?3 WHERE value != ?2 OR crc != ?3",
            *(digest(key), encoded, zlib.crc32(encoded)),
        )

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _execute(self, statement: str, *values: object) -> Any:
        if self._failed:
            return None
        try:
            if not self._database:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(self._path, timeout=30, isolation_level=None)
                self._database.executescript(_SCHEMA)
            return self._database.execute(statement, values).fetchone()
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
            return None

    def _give_up(self, error: Exception) -> None:
        self._failed = True
        self.close()
        cause = getattr(error, "strerror", None) or error
        log.warning(f"{self._path} cannot be used ({cause}), so a later run will not know of this.")
        if getattr(error, "sqlite_errorname", None) in _DAMAGE:
            with suppress(OSError):
                self._path.unlink()
