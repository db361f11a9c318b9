"""From a file of captions to its lines."""

import gzip
import re
import zlib
from pathlib import Path

from snoc.datasets.captions.foreign import HEAD_BYTES, refuse_foreign_bytes
from snoc.datasets.captions.record import Malformed

MAX_FILE_BYTES = 500_000_000
_BREAK = re.compile(r"\r\n?")
_LINE = re.compile(r".*\n|.+")


def text_lines(path: Path) -> list[str]:
    text = _decode(_load(path))
    # splitlines() also breaks at U+2028 and U+0085. Files joined end to end keep their BOMs.
    return [line.removeprefix("\ufeff") for line in _LINE.findall(_BREAK.sub("\n", text))]


def _load(path: Path) -> bytes:
    too_large = Malformed(f"it is over the limit of {MAX_FILE_BYTES:,} bytes. Use a part of it.")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            refuse_foreign_bytes(head)
            if path.stat().st_size > MAX_FILE_BYTES:
                raise too_large
            data = head + file.read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Malformed(f"it is not a whole gzip file ({error}). Copy it again.") from None
    except OSError as error:
        raise Malformed(f"{error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large
    return data


def _decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Malformed(
            f'line {line} is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8" in a spreadsheet).'
        ) from None
