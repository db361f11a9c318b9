"""Captioning many photos into writers, in a run that can stop and go on."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import TypeAdapter

from snoc.captioner.outputs.drawings import is_drawing
from snoc.captioner.outputs.guard import Guard
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.captioner.recipe import Hashes, recipe
from snoc.datasets.folders import photo_names
from snoc.datasets.photos import UnreadablePhoto, open_image
from snoc.decoding.results import Caption
from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError, printable
from snoc.store.cache import CacheFolder

if TYPE_CHECKING:
    from snoc.captioner.captioner import Captioner

WINDOW = 256  # photos that are looked up together, so that the unfinished ones fill batches

_CAPTION = TypeAdapter(Caption)


class _Pending(NamedTuple):
    path: Path
    sha256: str

    @property
    def key(self) -> tuple[str, str]:
        return self.sha256, self.path.name  # A file of boxes knows a photo by its name.


def find_photos(paths: Iterable[Path], drawings: Path | None) -> Photos:
    """A folder stands for its photos. snoc's own drawings are none, unless asked for by name."""

    def files(path: Path) -> Iterator[Path]:
        if not os.path.isdir(path):  # noqa: PTH112 (Path's raises for a name that is too long)
            # With --draw, a shell's `*.jpg` is likely to name what the last run drew.
            return iter([] if drawings and is_drawing(path, drawings) else [path])
        if not (names := photo_names(path)):
            raise SnocError(f"{printable(path)} holds no photos.")
        return (file for name in names if not is_drawing(file := path / name, drawings))

    if not (photos := Photos(file for path in paths for file in files(path))):
        raise SnocError("These are all drawings that --draw made. Give the photos themselves.")
    return photos


def caption_library(
    photos: Photos, options: Mapping[str, Any], writers: Sequence[Writer], inputs: Iterable[object]
) -> bool:
    """Whether every photo got a caption.

    `options` are those of `Captioner`. No output may land on a path among them or among `inputs`.
    """
    guard = Guard(photos, [*options.values(), *inputs])
    for writer in writers:
        writer.check(photos, guard)
    finished, captioned = Finished(options, guard.is_claimed), 0
    del guard  # It knows every file, and the networks need the memory.

    def close(writer: Writer) -> None:
        writer.close(complete=captioned == len(photos))

    with closing(finished), ExitStack() as closings:  # They run after Ctrl-C or an error too.
        for writer in writers:
            closings.callback(close, writer)
        for outcome in progress(finished.captions(photos), "caption", "photo", len(photos)):
            for writer in writers:
                if isinstance(outcome, Captioned):
                    writer.write(outcome)
                else:
                    writer.skip(outcome)
            captioned += isinstance(outcome, Captioned)
    return captioned == len(photos)


class Finished:
    """The captions that the cache holds for some options. The first that it lacks loads a model."""

    def __init__(self, options: Mapping[str, Any], is_output: Callable[[Path], bool]) -> None:
        self._options, self._hashes = options, Hashes()
        about = {"name": f"by {options.get('model') or 'the default model'}"}
        self._notes = CacheFolder(
            "captions", recipe(options, self._hashes, is_output), about
        ).notes()
        self._captioner: Captioner | None = None

    def captions(self, photos: Iterable[Path]) -> Iterator[Captioned | UnreadablePhoto]:
        """In order. Each is stored before it is yielded."""
        remaining = iter(photos)
        while window := [self._look_up(path) for path in islice(remaining, WINDOW)]:
            fresh = self._caption_all([photo for photo in window if isinstance(photo, _Pending)])
            yield from (next(fresh) if isinstance(photo, _Pending) else photo for photo in window)

    def close(self) -> None:
        self._notes.close()
        self._hashes.notes.close()

    def _look_up(self, path: Path) -> Captioned | UnreadablePhoto | _Pending:
        try:
            photo = _Pending(path, self._hashes.of(path))
            if stored := self._notes.get(photo.key):
                return Captioned(path, photo.sha256, _CAPTION.validate_python(stored))
            if not self._captioner:
                open_image(path)  # A damaged file is never finished, and is not worth a model.
        except UnreadablePhoto as error:
            return error
        self._captioner = self._captioner or _loaded(self._options)
        return photo

    def _caption_all(self, photos: Sequence[_Pending]) -> Iterator[Captioned | UnreadablePhoto]:
        assert self._captioner
        outcomes = self._captioner.caption_all([photo.path for photo in photos])
        for photo, outcome in zip(photos, outcomes, strict=True):
            if isinstance(outcome, UnreadablePhoto):
                yield outcome
            else:
                self._notes.put(photo.key, asdict(outcome))
                yield Captioned(photo.path, photo.sha256, outcome)


def _loaded(options: Mapping[str, Any]) -> "Captioner":
    from snoc.captioner.captioner import Captioner  # It imports torch.

    return Captioner(**options)
