"""The cache under DVC's: one entry for each pass of a network over a photo.

It lets a killed run resume, a grown data set compute only its new photos, and workspaces share
their work. Deleting it costs time, never correctness.
"""

import io
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from snoc.store.files import atomic, digest

VERSION = 1

Entry = dict[str, NDArray[Any]]


def cache_dir() -> Path:
    return Path(os.environ.get("SNOC_CACHE_DIR") or user_cache_path("snoc")).expanduser()


class ExtractionCache:
    """The entries of one extractor, identified by all that decides its output."""

    def __init__(self, fingerprint: Mapping[str, Any]) -> None:
        self.folder = cache_dir() / "extraction" / digest([VERSION, fingerprint])

    def get(self, key: str) -> Entry | None:
        """The entry, or None when it is absent or fails its archive's checksum."""
        try:
            return _read_checked(self._path(key).read_bytes())
        except (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile):
            return None

    def put(self, key: str, entry: Entry) -> None:
        with atomic(self._path(key)) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **entry)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"


def _read_checked(npz: bytes) -> Entry:
    # np.load parses an array before its checksum is compared, and may never reach the comparison.
    with zipfile.ZipFile(io.BytesIO(npz)) as archive:
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
    # A zip's directory has no checksum, but the record that ends the file counts its members.
    if len(members) != int.from_bytes(npz[-12:-10], "little"):
        raise zipfile.BadZipFile("a member is missing")
    return {name: np.load(io.BytesIO(npy)) for name, npy in members.items()}
