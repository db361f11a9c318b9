"""The formats of `--results`: how each spells a photo's row, and reads its own file again."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, repeat, zip_longest
from typing import Any, ClassVar, Protocol, TextIO

from snoc.captioner.outputs.writer import Captioned
from snoc.datasets.captions.formulas import guarded, unguarded

Row = dict[str, Any]  # It may also hold the columns that a person added.

OWN_COLUMNS = {"file", "file_name", "image_id", "caption", "text", "objects", "scores"}
SEPARATOR = "; "  # between the objects in one cell


class OtherKind(Exception):
    """Why a file is not one of this format."""


class Table(Protocol):
    name: ClassVar[str]

    def read(self, file: TextIO) -> Iterator[Row]: ...

    def write(self, rows: Iterable[Row], file: TextIO) -> None: ...

    def row(self, photo: Captioned, name: str, id: int | str | None) -> Row: ...

    def key(self, row: Row) -> str:
        """The photo that a row is about."""

    def said(self, row: Row) -> list[Any]:
        """The caption, and what else a person may have edited."""


class Csv(Table):
    name = "a table with the columns file and caption"

    def __init__(self) -> None:
        self._found_columns: list[str] = []
        self._own_columns: list[str] = []
        self._delimiter = ","

    def read(self, file: TextIO) -> Iterator[Row]:
        """Where the comma is a decimal sign, Excel saves the table with semicolons."""
        header = file.readline()
        for delimiter in ",;\t":
            columns = next(csv.reader([header], delimiter=delimiter))
            if {"file", "caption"} <= {*columns}:
                break
        else:
            raise OtherKind("its first row lacks them")
        named = [column for column in columns if column]
        if len({*named}) < len(named):
            raise OtherKind("two of its columns have one name")
        self._found_columns, self._delimiter = named, delimiter
        for cells in csv.reader(file, delimiter=delimiter, strict=True):
            pairs = list(zip_longest(columns, cells, fillvalue=""))
            if any(cell for column, cell in pairs if not column):
                raise OtherKind("one of its columns has no name")
            if any(cells):
                yield {column: cell for column, cell in pairs if column}

    def write(self, rows: Iterable[Row], file: TextIO) -> None:
        file.write("\ufeff")  # Without it, Excel does not take the file for UTF-8.
        columns = dict.fromkeys(self._found_columns + self._own_columns)
        writer = csv.DictWriter(file, columns, delimiter=self._delimiter)
        writer.writeheader()
        writer.writerows(rows)

    def row(self, photo: Captioned, name: str, id: int | str | None) -> Row:
        cells = {
            "file": name.encode(errors="backslashreplace").decode(),  # as it will be read again
            "caption": photo.text,
            "objects": SEPARATOR.join(photo.objects),
            "scores": SEPARATOR.join(f"{score:.2f}" for score in photo.objects.values()),
            **({} if id is None else {"image_id": str(id)}),
        }
        self._own_columns = list(cells)
        return {column: guarded(cell) for column, cell in cells.items()}

    def key(self, row: Row) -> str:
        return unguarded(row["file"])

    def said(self, row: Row) -> list[Any]:
        """Not the scores, which Excel spells in its own way."""
        return [unguarded(row.get(column, "")).strip() for column in ("caption", "objects")]


class ImageFolder(Table):
    """The `metadata.jsonl` of a Hugging Face image folder."""

    name = "JSON Lines with file_name and text"

    def read(self, file: TextIO) -> Iterator[Row]:
        return (_having(json.loads(line), "file_name", "text") for line in file if line.strip())

    def write(self, rows: Iterable[Row], file: TextIO) -> None:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

    def row(self, photo: Captioned, name: str, id: int | str | None) -> Row:
        return {
            "file_name": name,
            "text": photo.text,
            "objects": list(photo.objects),
            "scores": [round(score, 4) for score in photo.objects.values()],
            **({} if id is None else {"image_id": id}),
        }

    def key(self, row: Row) -> str:
        return str(row["file_name"])

    def said(self, row: Row) -> list[Any]:
        return [row["text"], row.get("objects")]


class CocoResults(Table):
    """What the COCO and nocaps servers take as a submission."""

    name = "a list of COCO results"

    def read(self, file: TextIO) -> Iterator[Row]:
        if not isinstance(rows := json.load(file), list):
            raise OtherKind("it holds no list")
        for row in rows:
            # References come as such lists too, BLIP's for one, and people wrote those.
            if others := _having(row, "image_id", "caption").keys() - {"image_id", "caption"}:
                raise OtherKind(f"its records also hold {min(others)!r:.40}")
            yield row

    def write(self, rows: Iterable[Row], file: TextIO) -> None:
        starts = chain(["\n"], repeat(",\n"))
        file.write("[")
        file.writelines(next(starts) + json.dumps(row, ensure_ascii=False) for row in rows)
        file.write("\n]\n")

    def row(self, photo: Captioned, name: str, id: int | str | None) -> Row:
        return {"image_id": name if id is None else id, "caption": photo.caption.text}

    def key(self, row: Row) -> str:
        return str(row["image_id"])

    def said(self, row: Row) -> list[Any]:
        return [row["caption"]]


def _having(row: object, *keys: str) -> Row:
    if not (isinstance(row, dict) and row.keys() >= {*keys}):
        raise OtherKind(f"it holds {row!r:.40}")
    return row
