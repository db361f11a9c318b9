"""Photos as shops name them: by URL, and several in one cell."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from snoc.datasets.captions.record import Record, as_file
from snoc.datasets.folders import is_photo

_URL = re.compile(r"https?://(?P<address>[^?#]*)", re.IGNORECASE)
_BEFORE_A_URL = re.compile(r"[\s,;|](?=https?://)", re.IGNORECASE)  # A URL may hold commas itself.
_BETWEEN_NAMES = re.compile(r"[,;|\n]")


def as_files(value: object, where: str) -> list[str]:
    """The photos that a cell names."""
    cells = [as_file(item, where) for item in (value if isinstance(value, list) else [value])]
    names = [as_file(part, where) for cell in cells if cell for part in _split(cell)]
    return list(dict.fromkeys(_without_query(name) for name in names if name))


def _split(cell: str) -> list[str]:
    if _URL.match(cell):
        return [url.rstrip(",;| \t\n") for url in _BEFORE_A_URL.split(cell)]
    names = [name.strip() for name in _BETWEEN_NAMES.split(cell) if name.strip()]
    are_several = len(names) > 1 and all(map(is_photo, names))  # "Rome, 2024.jpg" is one
    return names if are_several else [cell]


def _without_query(name: str) -> str:
    """After a photo's name a query gives a version or a size. Elsewhere it may pick the photo."""
    url = _URL.match(name)
    return url[0] if url and is_photo(url["address"]) else name


def as_downloaded(records: Sequence[Record]) -> list[Record]:
    """A photo's URL becomes its last name, or its host and path where others end alike."""
    addresses = {
        record.file: unquote(url["address"])
        for record in records
        if (url := _URL.fullmatch(record.file or "")) and is_photo(url["address"])
    }
    if not addresses:
        return list(records)
    uses = Counter(_last(addresses.get(r.file) or r.file or "") for r in records)

    def renamed(record: Record) -> Record:
        address = addresses[record.file]
        file = _last(address) if uses[_last(address)] == 1 else address
        return replace(record, id=file if record.id == record.file else record.id, file=file)

    return [renamed(record) if record.file in addresses else record for record in records]


def _last(path: str) -> str:
    return path.rpartition("/")[2]
