"""Downloads that resume, and archives that unpack only inside their folder."""

import shutil
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from math import ceil
from pathlib import Path

import requests
from filelock import FileLock

from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError
from snoc.store.cache import cache_dir
from snoc.store.files import atomic, digest, file_sha256

MEGABYTE = 1_000_000
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Remote:
    url: str
    sha256: str | None = None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def folder(self) -> Path:
        """Where the cache keeps this file, and whatever is unpacked from it."""
        return cache_dir() / "downloads" / digest([self.url, self.sha256])

    def matches(self, path: Path) -> bool:
        return self.sha256 is None or file_sha256(path) == self.sha256


def download(remote: Remote) -> Path:
    """The file in the cache, after fetching as much of it as is not there yet."""
    path = remote.folder / remote.name
    partial = remote.folder / f"{remote.name}.part"
    remote.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(remote.folder / "download.lock"):
        if path.exists() and remote.matches(path):
            return path
        _complete(remote, partial)
        if not remote.matches(partial):
            partial.unlink()
            raise SnocError(
                f"{remote.url} arrived with a checksum other than {remote.sha256}, and was "
                "discarded. Run the command again; if this repeats, the file has changed."
            )
        return partial.replace(path)


def _complete(remote: Remote, partial: Path) -> None:
    """Reconnect for as long as each attempt gets further than the one before."""
    partial.touch()
    while True:
        before = partial.stat().st_size
        try:
            return _transfer(remote, partial)
        except OSError as error:  # those of requests too
            size = partial.stat().st_size
            if size <= before:
                kept = f" It will resume after the {size:,} bytes in {partial}." if size else ""
                raise SnocError(
                    f"{remote.url} could not be downloaded: {_cause(error)}. "
                    f"Run the command again once that is mended.{kept}"
                ) from None


def _transfer(remote: Remote, partial: Path) -> None:
    start = partial.stat().st_size
    # Ranges count the bytes as sent, so they must be sent uncompressed.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(remote.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as reply:
        if start and reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            # An earlier run got all of it, but only a checksum can tell that from a changed file.
            if remote.sha256 is None:
                partial.write_bytes(b"")
                _transfer(remote, partial)
            return
        reply.raise_for_status()
        resumed = reply.status_code == HTTPStatus.PARTIAL_CONTENT
        megabytes = ceil(int(reply.headers.get("Content-Length", 0)) / MEGABYTE) or None
        with partial.open("ab" if resumed else "wb") as file:
            file.writelines(progress(reply.iter_content(MEGABYTE), remote.name, "MB", megabytes))


def _cause(error: OSError) -> str:
    match error:
        case requests.HTTPError(response=requests.Response() as reply):
            return f"the server answered {reply.status_code} {reply.reason}"
        case requests.exceptions.SSLError():
            return "no secure connection to the server could be made"
        case requests.exceptions.ChunkedEncodingError():
            return "the connection broke"
        case requests.ConnectionError() | requests.Timeout():
            return "the server does not answer"
    return error.strerror or str(error)


def unpack(archive: Path, names: Sequence[str], folder: Path) -> None:
    """Write these members of a zip file under `folder`. Those already there are whole, and stay."""
    folder = folder.resolve()
    try:
        with zipfile.ZipFile(archive) as members:
            for name in progress(names, f"unpack {archive.name}", "file"):
                target = (folder / name).resolve()
                if folder not in target.parents:
                    raise SnocError(f"{archive} is refused: {name} would land outside {folder}.")
                if target.exists():
                    continue
                with (
                    members.open(name) as source,
                    atomic(target) as scratch,
                    scratch.open("wb") as file,
                ):
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise SnocError(f"{archive} cannot be unpacked: {error}. Get a new copy of it.") from None
