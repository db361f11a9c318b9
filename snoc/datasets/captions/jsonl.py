"""JSON Lines, as in Hugging Face's `metadata.jsonl`: an object for each photo or caption."""

from collections.abc import Iterator, Sequence

from snoc.datasets.captions.document import Entry, parse
from snoc.datasets.captions.header import Header
from snoc.datasets.captions.record import Columns, Malformed, Record


def read(lines: Sequence[str], columns: Columns) -> Iterator[Record]:
    rows = {number: _row(line, number) for number, line in enumerate(lines, 1) if line.strip()}
    names = list(dict.fromkeys(key for row in rows.values() for key in row))
    header = Header.of(names, columns)
    for number, row in rows.items():
        yield header.record([row.get(name) for name in names], f"line {number}")


def _row(line: str, number: int) -> Entry:
    row = parse(line.rstrip(), number)
    if not isinstance(row, dict):
        raise Malformed(f"line {number} is {row!r:.40}, where an object was expected.")
    return row
