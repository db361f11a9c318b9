"""Safetensors files with a format version and a checksum. Reading one runs no code."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from snoc.runtime.errors import DamagedError
from snoc.store.files import Format, atomic


def save_tensors(path: Path, kind: Format, arrays: Mapping[str, NDArray[Any]]) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = {"format": kind.name, "version": kind.version, "crc32": checksum(arrays)}
    with atomic(path) as scratch:
        # One metadata entry, because safetensors writes several in a random order.
        scratch.write_bytes(save(arrays, metadata={"snoc": json.dumps(header)}))


def load_tensors(path: Path, kind: Format) -> dict[str, NDArray[Any]]:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["snoc"])
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
        name, version, crc32 = header["format"], int(header["version"]), header["crc32"]
    except FileNotFoundError:
        raise DamagedError(path, "is missing.") from None
    except (SafetensorError, ValueError, KeyError, TypeError):
        raise DamagedError(path, f"is damaged: it is not a snoc {kind.name} file.") from None
    kind.check(path, name, version)
    if checksum(arrays) != crc32:
        raise DamagedError(path, "is damaged: its content does not match its checksum.")
    return arrays


def checksum(arrays: Mapping[str, NDArray[Any]]) -> int:
    crc = 0
    for name in sorted(arrays):
        crc = zlib.crc32(np.ascontiguousarray(arrays[name]).data, zlib.crc32(name.encode(), crc))
    return crc
