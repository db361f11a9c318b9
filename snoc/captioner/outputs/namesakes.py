"""Photos in one folder whose names differ only in their suffix, as `a.jpg` and `a.png` do."""

from collections import Counter
from functools import cache
from pathlib import Path

from snoc.datasets.folders import is_photo


class Namesakes:
    """It looks at the disk and not at the run, since each of them may have a run of its own."""

    def __init__(self) -> None:
        self._stems = cache(_shared_stems)

    def __contains__(self, photo: Path) -> bool:
        return photo.stem in self._stems(photo.parent)


def _shared_stems(folder: Path) -> set[str]:
    stems = Counter(path.stem for path in folder.iterdir() if is_photo(path.name))
    return {stem for stem, count in stems.items() if count > 1}
