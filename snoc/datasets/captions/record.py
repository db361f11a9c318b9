"""What every reader of captions yields, and the rules that they share."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from snoc.runtime.section import Section

MAX_CAPTION_CHARACTERS = 5_000
SPLITS = {
    **dict.fromkeys(["train", "training", "restval"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
FLAGS = ("is_precanned", "is_rejected")  # VizWiz's, whose own evaluation leaves these captions out
FLAGGED = "captions marked as canned or rejected"
# A data frame writes 42 as 42.0 once its column has a gap. Past 15 digits a float has lost some.
_WITH_A_POINT = re.compile(r"(0|[1-9][0-9]{0,14})\.0")


@dataclass(frozen=True)
class Record:
    """One photo and all its captions."""

    id: int | str  # the file's own image id, or the photo's file name where it has none
    file: str | None
    captions: tuple[str, ...]
    split: str | None = None  # "train", "val" or "test", when the file says so
    group: str | None = None  # photos of one group stay in one split


class LeftOut(NamedTuple):
    """Something in the file that gives no caption, and that its user should hear of."""

    kind: str  # in the plural: "rows without a caption"
    where: str


Part = Record | LeftOut


class Columns(Section):
    """Columns of a table, or keys of JSON records. Image and caption default to the usual names."""

    image: str | None = None  # holds the photo's file name
    caption: str | None = None  # holds its captions
    group: str | None = None  # photos that share a value here stay in one split


class Malformed(Exception):
    """What is wrong with a captions file. `read_captions` adds which file it is."""


def as_captions(caption: object, where: str) -> tuple[str, ...]:
    """A caption, or each of a list, on one line. Blank ones are left out."""
    cleaned = []
    for text in caption if isinstance(caption, list) else [caption]:
        if not isinstance(text, str | None):
            raise Malformed(f"{where}: the caption is {text!r:.40}, where text was expected.")
        if line := " ".join(unicodedata.normalize("NFC", text or "").split()):
            cleaned.append(line)
        if len(line) > MAX_CAPTION_CHARACTERS:
            raise Malformed(
                f"{where}: the caption has {len(line):,} characters, and the limit is "
                f"{MAX_CAPTION_CHARACTERS:,}. Shorten or remove it."
            )
    return tuple(cleaned)


def as_name(value: object, where: str) -> str | None:
    """The text of a value that names something, or None when it is blank."""
    if isinstance(value, float | str) and (whole := _WITH_A_POINT.fullmatch(str(value).strip())):
        return whole[1]
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise Malformed(f"{where}: found {value!r:.40}, where text or a whole number was expected.")
    return None if value is None else str(value).strip() or None


def as_file(value: object, where: str) -> str | None:
    """A path with forward slashes, as photos are named."""
    name = as_name(value, where)
    return name and name.replace("\\", "/").removeprefix("./")


def as_group(value: object, where: str) -> str | None:
    name = as_name(value, where)
    return name and unicodedata.normalize("NFC", name)


def as_split(value: object, where: str) -> str | None:
    name = as_name(value, where)
    if name and name.lower() not in SPLITS:
        raise Malformed(f"{where}: the split is {name!r:.40}. Use train, val or test.")
    return name and SPLITS[name.lower()]


def is_set(flag: object) -> bool:
    """As JSON, a spreadsheet or a data frame writes it."""
    return str(flag).lower() in ("true", "yes", "1", "1.0")


def merge(parts: Iterable[Record]) -> list[Record]:
    """One record a photo, in order of first appearance."""
    photos: dict[str, Record] = {}
    captions: dict[str, list[str]] = {}
    for part in parts:
        key = str(part.id)
        captions.setdefault(key, []).extend(part.captions)
        known = photos.setdefault(key, part)
        for field in ("file", "split", "group"):
            old, new = getattr(known, field), getattr(part, field)
            if old is None and new is not None:
                known = photos[key] = replace(known, **{field: new})
            elif new not in (None, old):
                raise Malformed(
                    f"the photo {part.id!r} has the {field} {old!r} in one place and {new!r} in "
                    "another. Keep one."
                )
    return [replace(photo, captions=tuple(captions[key])) for key, photo in photos.items()]
