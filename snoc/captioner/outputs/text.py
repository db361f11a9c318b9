"""`photo.txt` beside each photo, as the trainers of image generators read it."""

from pathlib import Path

from snoc.captioner.outputs.authorship import Authorship, Kept
from snoc.captioner.outputs.guard import Guard, refusal
from snoc.captioner.outputs.namesakes import Namesakes
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.datasets.captions.sidecars import are_boxes
from snoc.runtime.errors import printable
from snoc.store.files import write_text

OPTION = "--sidecar txt"


class TextSidecars(Writer):
    def __init__(self, overwrite: bool) -> None:
        self._overwrite, self._authorship, self._kept = overwrite, Authorship(), Kept(OPTION)

    def check(self, photos: Photos, guard: Guard) -> None:
        namesakes = Namesakes()
        for photo in photos.existing():
            path = photo.with_suffix(".txt")
            if photo in namesakes:
                reason = (
                    f"several photos there are named {printable(photo.stem)}. Rename all but one"
                )
                raise refusal(path, OPTION, reason)
            guard.claim(path, OPTION, photo)
            if self._overwrite and are_boxes(_lines(_caption_in(path))):
                raise refusal(path, OPTION, "it holds boxes, as YOLO's labels do. Move it away")

    def write(self, photo: Captioned) -> None:
        path = photo.path.with_suffix(".txt")
        found, places = _caption_in(path), [str(path.absolute()), ("txt", photo.sha256)]
        if found != photo.text:
            if found and not (self._overwrite or self._authorship.wrote(found, places)):
                self._kept.add(path)
                return
            write_text(path, photo.text + "\n")
        self._authorship.note(photo.text, places)

    def close(self, complete: bool) -> None:
        self._authorship.close()
        self._kept.report()


def _caption_in(path: Path) -> str:
    """Saving it again with other line ends or a BOM is no edit."""
    try:
        return path.read_bytes().decode("utf-8-sig", "replace").strip()
    except FileNotFoundError:
        return ""


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
