"""CSV and TSV, as spreadsheets save them."""

import ast
import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from snoc.datasets.captions.header import Header, likeness
from snoc.datasets.captions.record import Columns, Malformed, Record

DELIMITERS = ",;\t|"
ROWS_BEFORE_HEADER = 30
_LIST = re.compile(r"""\[\s*['"\]]""")
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*,?""")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without the empty ones at the end


def read(lines: Sequence[str], columns: Columns) -> Iterator[Record]:
    delimiter, top = _find_header(lines, columns)
    header = Header.of(top.cells, columns)
    for line, cells in _rows(lines, delimiter):
        if line <= top.line or cells == top.cells:  # files joined end to end repeat the header
            continue
        if len(cells) > len(top.cells):
            raise Malformed(
                f"line {line} has {len(cells)} cells, but the header has {len(top.cells)}. "
                f"Name each column, and put double quotes around text that contains {delimiter!r}."
            )
        if delimiter == "\t" and any(re.search(r"\n.*\t", cell) for cell in cells):
            raise Malformed(
                f'line {line} has a cell that starts with " and runs on into later rows. '
                'Put that caption in double quotes, and write each " inside it twice.'
            )
        yield header.record([_value(cell) for cell in cells], f"line {line}")


def _find_header(lines: Sequence[str], columns: Columns) -> tuple[str, Row]:
    """The first row that is most like a header, and the delimiter that makes it so."""
    candidates = []
    for delimiter in DELIMITERS:
        with suppress(Malformed):  # the wrong delimiter breaks quoted cells
            for row in islice(_rows(lines, delimiter), ROWS_BEFORE_HEADER + 1):
                rank = likeness(row.cells, columns), len(row.cells) > 1, -row.line
                candidates.append((rank, delimiter, row))
    if not candidates:
        raise Malformed("it has no header row. Start it with one, such as: file_name,caption")
    _, delimiter, row = max(candidates, key=lambda candidate: candidate[0])
    return delimiter, row


def _rows(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not empty."""
    # Unless it is strict, the reader lets a stray quote swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter in ",;", strict=True)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Malformed(
            f"line {line} has a cell that does not end where it should ({error}). A cell that "
            'starts with " must end with one, and any " inside it is written twice.'
        ) from None


def _value(cell: str) -> object:
    """A data frame's export writes a list of captions into one cell: `['a cat', 'a kitten']`."""
    if _LIST.match(cell):
        with suppress(ValueError, TypeError, SyntaxError):
            # NumPy writes no commas, and without them Python would glue the items together.
            return ast.literal_eval(_ITEM.sub(r"\1,", cell))
    return cell
