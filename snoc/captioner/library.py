"""Captioning many photos into writers, in a run that can stop and go on."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import TypeAdapter

from snoc.captioner.outputs.drawings import is_drawing
from snoc.captioner.outputs.guard import Guard
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.captioner.recipe import Hashes, recipe
from snoc.datasets.folders import is_photo, photo_names, suffix
from snoc.datasets.photos import UnreadablePhoto, open_image
from snoc.decoding.results import Caption
from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError, printable
from snoc.store.cache import CacheFolder

if TYPE_CHECKING:
    from snoc.captioner.captioner import Captioner

WINDOW = 256  # photos that are looked up together, so that the unfinished ones fill batches

_CAPTION = TypeAdapter(Caption)
_Outcome = Captioned | UnreadablePhoto


class _Pending(NamedTuple):
    path: Path
    sha256: str

    @property
    def key(self) -> tuple[str, str]:
        return self.sha256, self.path.name  # A file of boxes knows a photo by its name.


def find_photos(paths: Sequence[Path], drawings: Path | None) -> Photos:
    """A folder stands for its photos. snoc's own drawings are none, unless asked for by name."""

    def files(path: Path) -> Iterator[Path]:
        if not os.path.isdir(path):  # noqa: PTH112 (Path's raises for a name that is too long)
            # With --draw, a shell's `*.jpg` is likely to name what the last run drew.
            return iter([] if drawings and is_drawing(path, drawings) else [path])
        if not (names := photo_names(path)):
            raise SnocError(f"{printable(path)} holds no photos.")
        return (file for name in names if not is_drawing(file := path / name, drawings))

    if not (photos := Photos(file for path in _without_sidecars(paths) for file in files(path))):
        raise SnocError("These are all drawings that --draw made. Give the photos themselves.")
    return photos


def _without_sidecars(paths: Sequence[Path]) -> Iterator[Path]:
    """The second time, a shell's `photos/*` also names what the first run wrote beside them."""
    photos = [str(path) for path in paths if is_photo(path.name)]
    owners = {*photos, *(photo.rpartition(".")[0] for photo in photos)}
    for path in paths:
        is_beside = suffix(path.name) in (".txt", ".xmp") and str(path).rpartition(".")[0] in owners
        if not (is_beside and _is_no_image(path)):
            yield path


def _is_no_image(path: Path) -> bool:
    try:
        open_image(path)
    except UnreadablePhoto:
        return path.is_file()
    return False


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
        for outcome in finished.captions(photos):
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

    def captions(self, photos: Photos) -> Iterator[_Outcome]:
        """In order. Each is stored before it is yielded."""
        looked_up, left = map(self._look_up, photos), len(photos)
        for photo in progress(looked_up, "done earlier", "photo", left):
            if isinstance(photo, _Pending):
                break
            yield photo
            left -= 1
        if left:  # A bar of their own, since the speed of finished photos says nothing of them.
            rest = self._completed(chain([photo], looked_up))
            yield from progress(rest, "caption", "photo", left)

    def close(self) -> None:
        self._notes.close()
        self._hashes.notes.close()

    def _look_up(self, path: Path) -> _Outcome | _Pending:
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

    def _completed(self, photos: Iterator[_Outcome | _Pending]) -> Iterator[_Outcome]:
        while window := list(islice(photos, WINDOW)):
            fresh = self._caption_all([photo for photo in window if isinstance(photo, _Pending)])
            yield from (next(fresh) if isinstance(photo, _Pending) else photo for photo in window)

    def _caption_all(self, photos: Sequence[_Pending]) -> Iterator[_Outcome]:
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
