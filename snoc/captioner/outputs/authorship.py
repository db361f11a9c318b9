"""Telling the captions that snoc wrote from those that a person wrote or edited."""

import logging
from collections.abc import Iterable, Sequence

from snoc.runtime.cache_folder import cache_dir
from snoc.runtime.errors import printable
from snoc.store.files import digest
from snoc.store.notes import Notes

log = logging.getLogger(__name__)

FILE = "written.sqlite"  # It lies beside the cache's folders, where pruning does not reach.


class Authorship:
    """What snoc last wrote in each place. Without that note, a caption counts as a person's.

    A place is anything that JSON can hold: a file, a row of one, or a photo's content, which
    stays the same when its folder is moved.
    """

    def __init__(self) -> None:
        self._notes = Notes(cache_dir() / FILE)

    def knows(self, place: object) -> bool:
        return self._notes.get(place) is not None

    def wrote(self, content: object, places: Iterable[object]) -> bool:
        return digest(content) in map(self._notes.get, places)

    def note(self, content: object, places: Sequence[object]) -> None:
        written = digest(content)
        if self._notes.get(places[0]) != written:  # which is rare in a second run
            for place in places:
                self._notes.put(place, written)

    def close(self) -> None:
        self._notes.close()


class Kept:
    """Counts the captions that were left as people wrote them."""

    def __init__(self, option: str) -> None:
        self._option, self._count, self._first = option, 0, ""

    def add(self, name: object) -> None:
        self._count += 1
        self._first = self._first or printable(name)

    def report(self) -> None:
        if self._count:
            log.warning(
                f"{self._option} kept the captions that a person wrote or edited: {self._count:,} "
                f"(first: {self._first}). --overwrite replaces them."
            )
