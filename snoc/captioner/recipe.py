"""A digest of all that decides a photo's caption but the photo. It loads no network."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from snoc.datasets.folders import file_names
from snoc.datasets.photos import UnreadablePhoto
from snoc.datasets.pictures import OnDisk
from snoc.runtime.installed import PACKAGE
from snoc.store.cache import CacheFolder
from snoc.store.files import digest

# A file's times may be as coarse as this, so one that is younger could change again unnoticed.
SETTLED_SECONDS = 2


class Hashes:
    """Reading a library takes an hour, so a file is hashed again only if it was touched."""

    def __init__(self) -> None:
        self.notes = CacheFolder("captions", digest("hashes"), {"name": "files' hashes"}).notes()

    def of(self, path: Path) -> str:
        """Raises `UnreadablePhoto`."""
        try:
            status = path.stat()
        except OSError:
            return OnDisk(path).sha256  # for its error
        key = str(path.absolute())
        # A program can set the time of a file's last write back, but not that of its last change.
        state = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        match self.notes.get(key):
            case [known, str(sha256)] if known == state:
                return sha256
        is_settled = time.time() - status.st_ctime > SETTLED_SECONDS
        sha256 = OnDisk(path).sha256
        if is_settled:
            self.notes.put(key, [state, sha256])
        return sha256


def recipe(options: Mapping[str, Any], hashes: Hashes, is_output: Callable[[Path], bool]) -> str:
    """`options` are those of `Captioner`. The package counts too, with its models and defaults.

    A file or folder counts by its content, wherever it lies. `is_output` tells the files that the
    run itself writes, such as the sidecars of photos that are also examples.
    """

    def content(path: Path) -> object:
        if path.is_dir():
            names = [name for name in file_names(path) if "__pycache__" not in name]
            return {name: content(path / name) for name in names if not is_output(path / name)}
        try:
            return hashes.of(path)
        except UnreadablePhoto as error:
            return error.cause

    def described(value: object, name: str = "") -> object:
        match value:
            case Mapping() | BaseModel():
                return {key: described(item, key) for key, item in dict(value).items()}
            case list() | tuple():
                return [described(item) for item in value]
            case Path():
                return content(value)
            case str() if name in ("model", "name") and Path(value).is_dir():  # or it is a name
                return [value, content(Path(value))]
        return value

    return digest(described([PACKAGE, options]))
