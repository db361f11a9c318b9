"""The token file of Flickr8k and Flickr30k: `photo.jpg#0`, a tab and a caption on each line."""

import re
from collections.abc import Iterator, Sequence

from snoc.datasets.captions.record import Columns, Malformed, Record, as_captions, as_file

_LINE = re.compile(r"(?P<file>.+?\.\w+)#\d+(?:\s(?P<caption>.*))?")


def recognises(lines: Sequence[str]) -> bool:
    return bool(_LINE.fullmatch(next(filter(None, map(str.strip, lines)), "")))


def read(lines: Sequence[str], columns: Columns) -> Iterator[Record]:
    if columns.group:
        raise Malformed(f"a Flickr token file has no column {columns.group!r} to group by.")
    for number, line in enumerate(map(str.strip, lines), 1):
        where = f"line {number}"
        if (match := _LINE.fullmatch(line)) and (file := as_file(match["file"], where)):
            yield Record(file, file, as_captions(match["caption"], where))
        elif line:
            raise Malformed(
                f"{where} is {line!r:.40}, where a name such as photo.jpg#0, a tab and a caption "
                "were expected."
            )
