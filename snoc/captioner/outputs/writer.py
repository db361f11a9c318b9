"""What every output of captions does, and what it is given."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from snoc.datasets.photos import UnreadablePhoto
from snoc.decoding.results import Caption

if TYPE_CHECKING:
    from snoc.captioner.outputs.guard import Guard


class Photos:
    """The files of a run. It holds them as text, since a `Path` takes five times the memory."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = list(map(str, files))

    def __iter__(self) -> Iterator[Path]:
        return map(Path, self._files)

    def __len__(self) -> int:
        return len(self._files)

    def existing(self) -> Iterator[Path]:
        """A mistyped path gets its own error later, and needs no output."""
        return map(Path, filter(os.path.isfile, self._files))


class Captioned(NamedTuple):
    path: Path
    sha256: str
    caption: Caption

    @property
    def text(self) -> str:
        """On one line, whatever an object's name holds."""
        return _one_line(self.caption.text)

    @property
    def objects(self) -> dict[str, float]:
        """The score of each object, by its name."""
        return {_one_line(named.name): named.score for named in self.caption.objects}


class Writer(Protocol):
    """Inherit from it to get the steps that do nothing."""

    def check(self, photos: Photos, guard: "Guard") -> None:
        """Before any work: claim each file from the guard, then refuse one of another kind."""
        return

    def write(self, photo: Captioned) -> None:
        """Called for each photo in order, also for one that an earlier run finished."""

    def skip(self, error: UnreadablePhoto) -> None:
        """Called in place of `write` for a file that cannot be read."""
        return

    def close(self, complete: bool) -> None:
        """Called also after Ctrl-C or an error. `complete` says that every photo was written."""
        return


def _one_line(text: str) -> str:
    return " ".join(text.split())
