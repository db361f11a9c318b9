"""What every reader of captions yields, and the rules that they share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from snoc.section import Section

MAX_CAPTION_CHARACTERS = 5_000


@dataclass(frozen=True)
class Record:
    """One photo and all its captions."""

    id: int | str  # the file's own image id, or the photo's file name where it has none
    file: str | None
    captions: tuple[str, ...]
    split: str | None = None  # "train", "val" or "test", when the file says so
    group: str | None = None  # photos of one group stay in one split


class Columns(Section):
    """Columns of a table, or keys of a JSON file. Image and caption default to the usual names."""

    image: str | None = None
    caption: str | None = None
    group: str | None = None


class Malformed(Exception):
    """What is wrong with a captions file. `read_captions` adds which file it is."""


def clean(caption: object, where: str) -> tuple[str, ...]:
    """A caption, or each of a list, on one line. Blank ones are left out."""
    cleaned = []
    for text in caption if isinstance(caption, list) else [caption]:
        if not isinstance(text, str | None):
            raise Malformed(f"{where}: the caption is {text!r:.40}, where text was expected.")
        if line := " ".join((text or "").split()):
            cleaned.append(line)
        if len(line) > MAX_CAPTION_CHARACTERS:
            raise Malformed(
                f"{where}: the caption has {len(line):,} characters, and the limit is "
                f"{MAX_CAPTION_CHARACTERS:,}. Shorten or remove it."
            )
    return tuple(cleaned)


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
