"""Finding the files and the photos under a folder."""

import logging
import os
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from snoc.runtime.errors import SnocError, first_few

log = logging.getLogger(__name__)

SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif"),
    *(".heic", ".heif"),
}
_CAMERA_RAW = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".gpr", ".iiq", ".kdc"),
    *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl"),
    *(".sr2", ".srf", ".srw", ".x3f"),
}
_PASSED_OVER = _CAMERA_RAW | {
    *(".apng", ".dcm", ".dds", ".eps", ".exr", ".hdr", ".hif", ".ico", ".j2k", ".jp2", ".jpe"),
    *(".jxl", ".jxr", ".mpo", ".pbm", ".pcx", ".pgm", ".pnm", ".ppm", ".psb", ".psd", ".qoi"),
    *(".svg", ".tga", ".xcf"),
}


class _Listing(NamedTuple):
    folder: Path
    files: list[str]
    links: list[str]  # to folders


def suffix(name: str) -> str:
    _, dot, end = name.rpartition("/")[2].rpartition(".")
    return f".{end.lower()}" if dot else ""


def is_photo(name: str) -> bool:
    return suffix(name) in SUFFIXES


def photo_names(folder: Path) -> list[str]:
    """The photos among `file_names`. One warning counts the images of other kinds."""
    if not folder.is_dir():
        raise SnocError(f"{folder} is not a folder of photos.")
    names = file_names(folder)
    if others := Counter(kind for kind in map(suffix, names) if kind in _PASSED_OVER):
        counts = first_few([f"{count:,} {kind}" for kind, count in others.most_common()])
        log.warning(
            f"Image files passed over in {folder}: {others.total():,} ({counts}). "
            "Export them as JPEG to use them."
        )
    return list(filter(is_photo, names))


def file_names(folder: Path) -> list[str]:
    """Sorted paths under a folder, at any depth and through links, without hidden files."""
    return sorted(
        (listing.folder.relative_to(folder) / name).as_posix()
        for listing in _through_links(folder)
        for name in listing.files
    )


def _through_links(root: Path) -> Iterator[_Listing]:
    """A plain folder comes under each of its names, as captions may use any of them.

    One that holds links comes once, by the fewest links: n folders that link to each other can be
    walked in n! ways.
    """
    pending, listed = deque([root]), set[Path]()
    while pending:
        tree = list(_tree(pending.popleft()))
        is_plain = not any(listing.links for listing in tree)
        for listing in tree:
            real = listing.folder.resolve()
            if is_plain or real not in listed:
                listed.add(real)
                pending += [listing.folder / link for link in sorted(listing.links)]
                yield listing


def _tree(top: Path) -> Iterator[_Listing]:
    """A folder and those inside it, as far as no link is followed."""
    for folder, folders, files in os.walk(top, onerror=_raise):
        folders[:] = _visible(folders)
        links = [name for name in folders if Path(folder, name).is_symlink()]
        yield _Listing(Path(folder), _visible(files), links)


def _visible(names: list[str]) -> list[str]:
    return [name for name in names if not name.startswith(".")]


def _raise(error: OSError) -> None:
    raise error
