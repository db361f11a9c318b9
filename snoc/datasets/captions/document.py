"""Taking JSON apart, with the place of each fault."""

import json
from collections.abc import Iterator
from typing import Any

from snoc.datasets.captions.record import Malformed, as_group, as_name
from snoc.runtime.errors import did_you_mean

Entry = dict[str, Any]


def parse(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Malformed(
            f"line {first_line + error.lineno - 1}, column {error.colno} is not valid JSON "
            f"({error.msg}). Mend it, or copy the file again if it was cut short."
        ) from None
    except (ValueError, RecursionError) as error:
        raise Malformed(f"its JSON is beyond what can be read ({error}).") from None


def entries(parent: Entry, key: str, within: str = "") -> Iterator[tuple[str, Entry]]:
    """Each object in the list `parent[key]`, after its place: "images[3].sentences[0]"."""
    place = f"{within}.{key}" if within else key
    items = required(parent, key, within or "it")
    if not isinstance(items, list):
        raise Malformed(f"{place} is {items!r:.40}, where a list was expected.")
    for index, item in enumerate(items):
        if not isinstance(item, dict):
            raise Malformed(f"{place}[{index}] is {item!r:.40}, where an object was expected.")
        yield f"{place}[{index}]", item


def required(entry: Entry, key: str, where: str) -> Any:
    if key not in entry:
        raise Malformed(f"{where} has no {key!r}.{did_you_mean(key, entry)}")
    return entry[key]


def identifier(entry: Entry, key: str, where: str) -> int | str:
    """An id as the file has it, so that results can name the photo in the same way."""
    value: int | float | str = required(entry, key, where)
    if as_name(value, f"{where}.{key}") is None:
        raise Malformed(f"{where} has an empty {key!r}.")
    return int(value) if isinstance(value, float) else value


def group(image: Entry, key: str | None, where: str) -> str | None:
    return as_group(required(image, key, where), f"{where}.{key}") if key else None
