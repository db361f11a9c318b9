"""`snoc caption --gallery`: the report's page of doubts, as one of the command's outputs."""

from pathlib import Path

from snoc.captioner.outputs.guard import Guard, refusal
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.objects.lessons import Lessons
from snoc.report.doubts import MARK, MAX_PHOTOS, Doubt, most_doubtful, write_doubts

OPTION = "--gallery"


class Gallery(Writer):
    def __init__(self, path: Path, objects: Path | None, overwrite: bool) -> None:
        self._path, self._overwrite = path, overwrite
        self._taught = {name.text for name in Lessons.of(objects).objects} or None
        self._doubts: list[Doubt] = []
        self._total = 0

    def check(self, photos: Photos, guard: Guard) -> None:
        guard.claim(self._path, OPTION)
        if self._path.exists() and not self._overwrite:
            with self._path.open("rb") as file:
                if (start := file.read(1000)) and MARK.encode() not in start:
                    raise refusal(self._path, OPTION, "it is no gallery. Give --overwrite")

    def write(self, photo: Captioned) -> None:
        self._total += 1
        self._doubts.append(Doubt.of(photo.path, photo.caption, self._taught))
        if len(self._doubts) > 2 * MAX_PHOTOS:
            self._doubts = most_doubtful(self._doubts)

    def close(self, complete: bool) -> None:
        if self._doubts:
            write_doubts(self._doubts, self._total, self._path)
