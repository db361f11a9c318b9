"""The ways in which JSON holds captions, and which of them a file has."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from snoc.datasets.captions import coco, karpathy
from snoc.datasets.captions.columns import likeness
from snoc.datasets.captions.document import Entry, entries, parse
from snoc.datasets.captions.foreign import refuse_foreign_keys
from snoc.datasets.captions.record import SPLITS, Columns, Malformed, Part
from snoc.datasets.captions.rows import Header
from snoc.datasets.folders import is_photo
from snoc.runtime.errors import first_few

Placed = tuple[str, Any]  # a record's place in its file, and the record

_WAY_OUT = 'Write it as a list of records, such as [{"file_name": "a.jpg", "caption": "A cat."}].'


def read(lines: Sequence[str], columns: Columns) -> Iterator[Part]:
    """JSON or JSON Lines, by the content: both come under either suffix."""
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    if len(filled) > 1 and _is_whole(next(iter(filled.values()))):
        rows = [(f"line {number}", parse(line.rstrip(), number)) for number, line in filled.items()]
        return _records(rows, columns)
    document = parse("".join(lines))
    if isinstance(document, list):
        return _records([(f"[{index}]", row) for index, row in enumerate(document)], columns)
    if isinstance(document, dict):
        return _object(document, columns)
    raise Malformed(f"it holds only {document!r:.40}. {_WAY_OUT}")


def _is_whole(line: str) -> bool:
    try:
        parse(line)
    except Malformed:
        return False
    return True


def _object(document: Entry, columns: Columns) -> Iterator[Part]:
    if "images" in document and "annotations" in document:
        return coco.read(document, columns)
    if _is_list_of_objects(document.get("images")) and karpathy.recognises(document):
        return karpathy.read(document, columns)
    if keys := [key for key, value in document.items() if _are_records(value, columns)]:
        return _records(_under_keys(document, keys), columns)
    if _names_photos(document):
        return _by_name(document, columns)
    if likeness(list(document), columns) == 2:
        return _records(_by_column(document) or [("line 1", document)], columns)
    if {"images", "annotations"} & {*map(str.lower, document)}:
        return coco.read(document, columns)  # which says what is amiss
    if lists := [key for key, value in document.items() if _is_list_of_objects(value)]:
        return _records(entries(document, lists[0]), columns)  # likewise
    if not any(isinstance(value, dict | list) for value in document.values()):
        return _records([("line 1", document)], columns)  # likewise
    found = first_few([f"{key!r:.40}" for key in document], limit=10)
    raise Malformed(f"it is an object with the keys {found}, in no known layout. {_WAY_OUT}")


def _records(placed: Iterable[Placed], columns: Columns) -> Iterator[Part]:
    rows = list(placed)
    for where, row in rows:
        if not isinstance(row, dict):
            raise Malformed(f"{where} is {row!r:.40}, where an object was expected. {_WAY_OUT}")
    if not (names := _keys(row for _, row in rows)):
        raise Malformed("it holds no caption.")
    if likeness(names, columns) < 2:
        refuse_foreign_keys(names)
    cells = ((where, [row.get(name) for name in names]) for where, row in rows)
    return Header.of(names, columns).read(cells)


def _keys(rows: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _are_records(value: Any, columns: Columns) -> bool:
    return _is_list_of_objects(value) and likeness(_keys(value), columns) == 2


def _under_keys(document: Entry, keys: Sequence[str]) -> list[Placed]:
    """`{"data": [...]}`, or a list for each split: `{"train": [...], "test": [...]}`."""
    if len(keys) == 1:
        return list(entries(document, keys[0]))
    if not all(key.lower() in SPLITS for key in keys):
        raise Malformed(f"it has lists of captions under {first_few(keys)}. Keep one.")
    return [(where, {"split": key, **row}) for key in keys for where, row in entries(document, key)]


def _names_photos(document: Entry) -> bool:
    """Its keys are file names. Or they may be ids or stems, since most values are sentences."""
    if any(map(is_photo, document)):
        return True
    if likeness(list(document), Columns()):
        return False
    return 2 * sum(map(_has_a_sentence, document.values())) > len(document)


def _has_a_sentence(value: Any) -> bool:
    texts = value.get("caption") if isinstance(value, dict) else value
    first = texts[0] if isinstance(texts, list) and texts else texts
    return isinstance(first, str) and " " in first


def _by_name(document: Entry, columns: Columns) -> Iterator[Part]:
    """`{"a.jpg": "A cat."}`, where the value may also be a record, or a list of either."""
    rows = []
    for name, value in document.items():
        for item in value if isinstance(value, list) else [value]:
            fields = item if isinstance(item, dict) else {columns.caption or "caption": item}
            rows.append((f"{name!r:.80}", {columns.image or "file_name": name, **fields}))
    return _records(rows, columns)


def _by_column(document: Entry) -> list[Placed]:
    """A data frame's `{"file": ["a.jpg"], "text": ["A cat."]}`, or with `{"0": "a.jpg"}` inside."""
    if not all(isinstance(column, dict | list) for column in document.values()):
        return []
    rows: dict[object, Entry] = {}
    for name, column in document.items():
        for index, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(index, {})[name] = value
    return [(f"row {index}", row) for index, row in rows.items()]
