"""A line for each photo on standard output."""

import json
import sys
from dataclasses import asdict, dataclass

from snoc.captioner.outputs.writer import Captioned, Writer
from snoc.datasets.photos import UnreadablePhoto
from snoc.decoding.results import Word
from snoc.runtime.console import say


@dataclass(frozen=True)
class TextLines(Writer):
    explain: bool

    def write(self, photo: Captioned) -> None:
        say(f"{photo.path}: {photo.caption.text}", sys.stdout)
        for word in photo.caption.words if self.explain else ():
            say(_origin(word), sys.stdout)

    def skip(self, error: UnreadablePhoto) -> None:
        say(f"Error: {error}", sys.stderr)


@dataclass(frozen=True)
class JsonLines(Writer):
    explain: bool

    def write(self, photo: Captioned) -> None:
        line: dict[str, object] = {"file": str(photo.path), "caption": photo.caption.text}
        line["objects"] = [asdict(named) for named in photo.caption.objects]
        if self.explain:
            line["words"] = [asdict(word) for word in photo.caption.words]
        say(json.dumps(line), sys.stdout)

    def skip(self, error: UnreadablePhoto) -> None:
        say(json.dumps({"file": str(error.path), "error": str(error)}), sys.stdout)


def _origin(word: Word) -> str:
    origin = "generated"
    if word.box:
        origin = f"retrieved from the box ({', '.join(f'{side:.2f}' for side in word.box)})"
    through = f' through "{word.proxy}"' if word.proxy else ""
    return f"  {word.text:<16}{word.probability:5.2f}  {origin}{through}"
