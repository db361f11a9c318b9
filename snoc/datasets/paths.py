"""Finding a photo by its path as somebody wrote it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath


def resolve(written: Sequence[str], paths: Sequence[str]) -> list[list[int]]:
    """For each written name, the places of the `paths` that it may mean.

    It is a path, perhaps with more folders in front, or the end of one. Failing that it may differ
    in letter case, as Windows and macOS allow, or lack the suffix.
    """
    names, whole = list(map(plain, written)), {plain(path): i for i, path in enumerate(paths)}
    endings, loose = defaultdict(list), defaultdict(list)
    for path, place in whole.items():
        for ending in _endings(path):
            endings[ending].append(place)
            loose[ending.casefold()].append(place)
            loose[ending.casefold().rpartition(".")[0]].append(place)

    ends = {name: next((end for end in _endings(name) if end in whole), None) for name in names}
    claims = Counter(ends.values())

    def places(name: str) -> list[int]:
        # Cameras reuse names: 2023/IMG_1.jpg and 2024/IMG_1.jpg cannot both be IMG_1.jpg.
        if (end := ends[name]) and (end == name or claims[end] == 1):
            return [whole[end]]
        return endings.get(name) or loose.get(name.casefold(), [])

    return list(map(places, names))


def plain(name: str) -> str:
    """The same for a path as Windows, macOS (which decomposes accents) and Linux write it."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).as_posix()


def _endings(name: str) -> Iterator[str]:
    parts = name.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
