"""Zarr stores of one row a photo, which refuse to open unless they are whole.

Zarr reads a missing shard as zeros. So a store ends with a manifest of its files, written last
and checked on opening, and every chunk carries a checksum that is checked on reading. The
manifest also holds a digest of Zarr's metadata, which says where the chunks are.
"""

import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec, ZstdCodec

from snoc.runtime.errors import DamagedError
from snoc.store.files import Format, digest, file_sha256

Row = Mapping[str, NDArray[Any]]

MANIFEST = "manifest.json"
SHARD_ROWS = 1024
CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class ArrayStore:
    path: Path
    attrs: dict[str, Any]
    files: dict[str, int]  # the size of each

    @classmethod
    def write(
        cls, path: Path, kind: Format, rows: Iterable[Row], count: int, attrs: Mapping[str, Any]
    ) -> "ArrayStore":
        """Store `count` rows, a shard at a time. Each key of a row becomes an array."""
        shutil.rmtree(path, ignore_errors=True)
        group = zarr.create_group(path)
        arrays: dict[str, zarr.Array[Any]] = {}
        rows, written = iter(rows), 0
        while shard := list(islice(rows, SHARD_ROWS)):
            for name, example in shard[0].items():
                if name not in arrays:
                    arrays[name] = _create_array(group, name, example, count)
                arrays[name][written : written + len(shard)] = np.stack([r[name] for r in shard])
            written += len(shard)
        if written != count:
            raise ValueError(f"Expected {count} rows for {path}, got {written}.")
        store = cls(path, dict(attrs), _file_sizes(path))
        manifest = {"attrs": attrs, "files": store.files, "metadata": store._metadata_digest()}
        kind.write(path / MANIFEST, manifest, indent=1)
        return store

    @classmethod
    def open(cls, path: Path, kind: Format) -> "ArrayStore":
        manifest = kind.read(path / MANIFEST)
        if not {"attrs", "files", "metadata"} <= manifest.keys():
            raise DamagedError(path, f"is damaged: {MANIFEST} is incomplete.")
        store = cls(path, manifest["attrs"], manifest["files"])
        store._check_files()
        if store._metadata_digest() != manifest["metadata"]:
            raise DamagedError(path, "is damaged: a zarr.json in it has changed.")
        return store

    def __getitem__(self, name: str) -> NDArray[Any]:
        """The whole array, in memory."""
        return self._read(self._array(name), slice(None))

    def mapped(self, name: str) -> NDArray[Any]:
        """The whole array, unpacked into a nameless temporary file and mapped.

        A random batch takes hundreds of times longer to read from Zarr than from a mapping.
        """
        array = self._array(name)
        with tempfile.TemporaryFile(dir=self.path.parent) as file:
            for start in range(0, array.shape[0], SHARD_ROWS):
                file.write(self._read(array, slice(start, start + SHARD_ROWS)).data)
            file.flush()
            return np.asarray(np.memmap(file, array.dtype, "r", shape=array.shape))

    def _array(self, name: str) -> "zarr.Array[Any]":
        self._check_files()  # again, for the store may have been opened long ago
        return zarr.open_array(self.path / name, mode="r")

    def _read(self, array: "zarr.Array[Any]", rows: slice) -> NDArray[Any]:
        try:
            return np.asarray(array[rows])
        except (ValueError, RuntimeError) as error:
            raise DamagedError(self.path, f"is damaged: {error}") from None

    def _check_files(self) -> None:
        found = _file_sizes(self.path)
        for name, size in self.files.items():
            if found.get(name) != size:
                state = "has the wrong size" if name in found else "is missing"
                raise DamagedError(self.path, f"is damaged: {name} {state}.")

    def _metadata_digest(self) -> str:
        return digest([file_sha256(self.path / n) for n in self.files if n.endswith("zarr.json")])


def _create_array(group: zarr.Group, name: str, row: NDArray[Any], count: int) -> "zarr.Array[Any]":
    # Zarr spends most of its time per chunk, so small rows share one.
    rows_in_chunk = min(SHARD_ROWS, 1 << max((CHUNK_BYTES // row.nbytes).bit_length() - 1, 0))
    return group.create_array(
        name,
        shape=(count, *row.shape),
        dtype=row.dtype,
        chunks=(rows_in_chunk, *row.shape),
        shards=(SHARD_ROWS, *row.shape),
        compressors=[ZstdCodec(level=1), Crc32cCodec()],
        config={"write_empty_chunks": True},
    )


def _file_sizes(folder: Path) -> dict[str, int]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
