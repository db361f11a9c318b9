"""A folder that holds a folder of example photos for each object, named as the object is."""

import unicodedata
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from snoc.datasets.folders import photo_names
from snoc.datasets.photos import Photo, read_photos
from snoc.runtime.errors import SnocError, first_few

HIDDEN = (".", "__MACOSX")  # The second comes out of a zip that was made on a Mac.


class Examples(NamedTuple):
    teaching: list[Photo]
    aside: list[Photo]  # to score the objects with

    def among(self, photos: Sequence[Photo]) -> list[Photo]:
        """The photos, with those that teach as donors. One held aside is no donor by any name."""
        examples = {photo.sha256 for photo in self.teaching + self.aside}
        return [p for p in photos if not (p.donor and p.sha256 in examples)] + self.teaching


def example_files(folder: Path) -> dict[str, list[Path]]:
    layout = (
        f"It should hold a folder of photos for each object, as in {folder}/robot vacuum/1.jpg."
    )
    if not folder.is_dir():
        raise SnocError(f"There is no examples folder {folder}. {layout}")
    folders = sorted(p for p in folder.iterdir() if p.is_dir() and not p.name.startswith(HIDDEN))
    if not folders:
        content = "has photos but no folders" if photo_names(folder) else "is empty"
        raise SnocError(f"The examples folder {folder} {content}. {layout}")
    files = {path: [path / name for name in photo_names(path)] for path in folders}
    if empty := [path for path, photos in files.items() if not photos]:
        raise SnocError(
            f"The examples folder {first_few(empty)} is empty: it has no photos. "
            "Put a few photos of the object in it, or remove it."
        )
    return {_name(path.name): photos for path, photos in files.items()}


def by_object(photos: Sequence[Photo]) -> dict[str, list[Photo]]:
    """Photos whose names are paths under an examples folder. Copies count once."""
    objects: dict[str, dict[str, Photo]] = {}
    for photo in photos:
        objects.setdefault(_name(photo.name.partition("/")[0]), {}).setdefault(photo.sha256, photo)
    return {name: list(examples.values()) for name, examples in objects.items()}


def split_examples(folder: Path, aside: float, skip_unreadable: bool) -> Examples:
    """A photo's content decides its side, whatever its file is called."""
    files = example_files(folder)
    names = [file.relative_to(folder).as_posix() for file in chain(*files.values())]
    objects = by_object(read_photos([(folder, name, True) for name in names], skip_unreadable))
    if lost := [name for name in files if name not in objects]:
        raise SnocError(f"No example photo of {first_few(lost)} in {folder} can be read.")
    teaching, held = [], []
    for examples in objects.values():
        examples.sort(key=lambda photo: photo.sha256)
        count = int(aside * len(examples))
        held += examples[:count]
        teaching += examples[count:]
    return Examples(teaching, held)


def _name(folder_name: str) -> str:
    return unicodedata.normalize("NFC", folder_name).strip()  # macOS decomposes accents
