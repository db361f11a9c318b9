"""The checks that every output file passes before the work starts."""

import os
import stat
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from snoc.runtime.errors import SnocError, printable


class Guard:
    """A file is known by its real path or its inode, so no link or other spelling slips by."""

    def __init__(self, photos: Iterable[Path], others: Iterable[object]) -> None:
        """All are inputs. Those of the `others` that are no paths do not count."""
        self._inputs: set[int] = set()
        self._owners: dict[int, int] = {}  # Hashes take a third of the memory of paths.
        self._real_folder: Callable[[str], str] = cache(os.path.realpath)
        self._probe = cache(_probe)
        for path in chain(photos, (other for other in others if isinstance(other, Path))):
            with suppress(OSError):
                self._inputs.add(_identity(path.stat()))

    def claim(self, path: Path, option: str, photo: Path | None = None) -> None:
        """Reserve a file for an option, and for one photo if it is about one."""
        real = self._real(path)
        owner = hash((option, photo and self._place(photo)))
        try:
            if self._owners.setdefault(hash(real), owner) != owner:
                raise _Refused("another output of this command goes there too")
            with suppress(FileNotFoundError):
                self._check_existing(path)
            self._probe(real.rpartition(os.sep)[0] + os.sep)
        except (_Refused, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise refusal(path, option, f"{cause}. Choose another place, or mend that") from None

    def is_claimed(self, path: Path) -> bool:
        return hash(self._real(path)) in self._owners

    def _check_existing(self, path: Path) -> None:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise _Refused(f"it is {kind}, not a file")
        if _identity(status) in self._inputs:
            raise _Refused("it is an input of this command")
        if not os.access(path, os.W_OK):
            raise _Refused("it is read-only")

    def _real(self, path: Path) -> str:
        return os.path.realpath(path) if os.path.islink(path) else self._place(path)  # noqa: PTH114

    def _place(self, path: Path) -> str:
        """Where a file or a link lies."""
        folder, name = os.path.split(path)
        return self._real_folder(folder).rstrip(os.sep) + os.sep + name


def refusal(path: Path, option: str, reason: str) -> SnocError:
    return SnocError(f"{option} cannot write {printable(path)}: {reason}.")


class _Refused(Exception):
    pass


def _identity(status: os.stat_result) -> int:
    return status.st_dev << 64 | status.st_ino


def _probe(folder: str) -> None:
    """Make a file in the folder, or in the nearest above it: permissions do not tell all."""
    nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
    tempfile.TemporaryFile(dir=nearest).close()
