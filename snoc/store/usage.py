"""What the cache holds, and removing what has not been used for a while."""

import json
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

from snoc.store.cache import DESCRIPTION, Kind, cache_dir

DAY = 24 * 60 * 60
TELLING = ("backend", "name", "size", "runtime")  # the parts of a fingerprint that people know


class Item(NamedTuple):
    """One extractor's entries, captions, a converted network, a checkpoint, or a download."""

    kind: str
    path: Path
    size: int  # in bytes
    days_unused: float

    @property
    def label(self) -> str:
        with suppress(OSError, ValueError):
            about = json.loads((self.path / DESCRIPTION).read_bytes())
            return " ".join(str(about[key]) for key in TELLING if key in about) or self.path.name
        return self.path.name

    def is_stale(self, days: int) -> bool:
        """Workspaces may link to a download's photos, and reading them leaves no time stamp."""
        return days == 0 or (self.kind != "downloads" and self.days_unused >= days)

    def remove(self) -> None:
        shutil.rmtree(self.path)


def items() -> list[Item]:
    """The largest first. Anything else in the cache's folder is not snoc's, and is left alone."""
    found = [
        _item(kind, path)
        for kind in get_args(Kind)
        for path in (cache_dir() / kind).glob("[0-9a-f]" * 20)
        if path.is_dir() and not path.is_symlink()
    ]
    return sorted(found, key=lambda item: -item.size)


def _item(kind: str, folder: Path) -> Item:
    size, used = 0, folder.stat().st_mtime
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A running stage renames its scratch files.
            status = path.lstat()
            size, used = size + status.st_size * path.is_file(), max(used, status.st_mtime)
    return Item(kind, folder, size, max(time.time() - used, 0) / DAY)
