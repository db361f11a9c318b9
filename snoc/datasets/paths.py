"""Finding a photo by its path as somebody wrote it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import PurePosixPath

from snoc.datasets.folders import is_photo


def resolve(written: Sequence[str], paths: Sequence[str]) -> list[list[int]]:
    """For each written name, the places of the `paths` that it may mean.

    It is a path, perhaps with more folders in front, or the end of one. Failing that it may differ
    in letter case, as Windows and macOS allow, or either may lack the suffix.
    """
    names, whole = list(map(plain, written)), {plain(path): i for i, path in enumerate(paths)}
    endings, loose = defaultdict(list), defaultdict(list)
    for path, place in whole.items():
        for ending in _endings(path):
            endings[ending].append(place)
            loose[ending.casefold()].append(place)
            loose[ending.casefold().rpartition(".")[0]].append(place)

    ends = {name: _longest_end(name, whole) for name in names}
    claims = Counter(ends.values())

    def places(name: str) -> list[int]:
        # Cameras reuse names: 2023/IMG_1.jpg and 2024/IMG_1.jpg cannot both be IMG_1.jpg.
        if (end := ends[name]) and (end == name or claims[end] == 1):
            return [whole[end]]
        return endings.get(name) or loose.get(name.casefold(), [])

    found = list(map(places, names))
    # A text file of captions that lies apart from its photo tells only the photo's stem.
    bare = [place for place, path in enumerate(paths) if not is_photo(path)]
    lost = [place for place, name in enumerate(names) if not found[place] and is_photo(name)]
    if bare and lost:
        stems = [names[place].rpartition(".")[0] for place in lost]
        for place, fits in zip(lost, resolve(stems, [paths[i] for i in bare]), strict=True):
            found[place] = [bare[fit] for fit in fits]
    return found


def plain(name: str) -> str:
    """The same for a path as Windows, macOS (which decomposes accents) and Linux write it."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).as_posix()


def _longest_end(name: str, paths: Container[str]) -> str | None:
    return next((end for end in _endings(name) if end in paths), None)


def _endings(name: str) -> Iterator[str]:
    parts = name.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
