"""Reading captions in the formats that people have them in. Each format has a small module."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from snoc.datasets.captions import coco, flickr, jsonl, karpathy, table
from snoc.datasets.captions.document import parse
from snoc.datasets.captions.record import Columns, Malformed, Record, merge
from snoc.runtime.errors import SnocError

__all__ = ["Columns", "Record", "read_captions"]

MAX_FILE_BYTES = 500_000_000
_USUAL_COLUMNS = Columns()


def read_captions(path: Path, columns: Columns = _USUAL_COLUMNS) -> list[Record]:
    """One record a photo, in the file's order."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        records = merge(_read(_decode(_load(path)), suffix, columns))
        if not any(record.captions for record in records):
            raise Malformed("it holds no caption.")
    except Malformed as error:
        raise SnocError(f"{path} cannot be read as captions: {error}") from None
    return records


def _read(text: str, suffix: str, columns: Columns) -> Iterator[Record]:
    if not text or text.isspace():
        raise Malformed("it is empty.")
    if suffix == ".json":
        document = parse(text)
        if not isinstance(document, dict):
            raise Malformed(
                "it is not an object with 'images', as COCO's and Karpathy's files are. "
                "Is it a results file?"
            )
        return (karpathy.read if karpathy.recognises(document) else coco.read)(document, columns)
    # splitlines() also breaks at U+2028 and U+0085. Files joined end to end keep their BOMs.
    lines = [line.removeprefix("\ufeff") for line in io.StringIO(text, newline=None)]
    if suffix in (".jsonl", ".ndjson"):
        return jsonl.read(lines, columns)
    return (flickr.read if flickr.recognises(lines) else table.read)(lines, columns)


def _load(path: Path) -> bytes:
    too_large = Malformed(f"it is over the limit of {MAX_FILE_BYTES:,} bytes. Use a part of it.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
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
