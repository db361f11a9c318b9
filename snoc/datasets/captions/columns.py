"""Which column holds what, in a table or among the keys of records."""

from collections.abc import Sequence

from snoc.datasets.captions.record import Columns, Malformed
from snoc.runtime.errors import did_you_mean, first_few

# A later group of names counts only where no column has a name of an earlier one.
IMAGE_NAMES = [
    [
        *("file_name", "file", "file_path", "path", "image", "image_name", "image_file"),
        *("image_path", "img", "photo", "picture"),
    ],
    ["image_id"],
    [
        *("images", "photos", "image_file_name", "img_path", "image_src", "image_url"),
        *("image_link", "product_image_url"),
    ],
    ["url"],
]
CAPTION_NAMES = [
    ["caption", "captions", "text", "sentence", "sentences", "description", "comment"],
    ["caption_str", "alt", "alt_text", "image_alt_text"],
    ["short_description", "body_html"],
]


def likeness(names: Sequence[str], columns: Columns) -> int:
    """How many of the two columns that every header has are among these names."""
    return bool(image_columns(names, columns)) + bool(caption_columns(names, columns))


def image_columns(names: Sequence[str], columns: Columns) -> list[int]:
    for wanted in [[columns.image]] if columns.image else IMAGE_NAMES:
        if found := find(names, wanted):
            return found
    return []


def caption_columns(names: Sequence[str], columns: Columns) -> list[int]:
    """Numbered columns, as "caption 1" to "caption 5", count as one name."""
    if columns.caption and (exact := find(names, [columns.caption])):
        return exact
    for wanted in [[columns.caption]] if columns.caption else CAPTION_NAMES:
        keys = {*map(_key, wanted)}
        if found := [i for i, name in enumerate(names) if keys & {_key(name), stem(name)}]:
            return found
    return []


def find(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    keys = {*map(_key, wanted)}
    return [i for i, name in enumerate(names) if _key(name) in keys]


def stem(name: str) -> str:
    return _key(name).rstrip("0123456789")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def absent(role: str, given: str | None, names: Sequence[str]) -> Malformed:
    found = first_few([f"{name!r:.40}" for name in names if name.strip()], limit=10)
    if given:
        return Malformed(f"it has no column {given!r}, only {found}.{did_you_mean(given, names)}")
    usual = "file_name" if role == "image" else role
    return Malformed(
        f"it has no {role} column among {found}. Name that column {usual!r} (in a table, in a "
        f"header row), or {choose(role)}."
    )


def ambiguous(role: str, names: Sequence[str]) -> Malformed:
    return Malformed(
        f"{' or '.join(map(repr, names))} could be its {role} column. Keep one, or {choose(role)}."
    )


def choose(role: str) -> str:
    return f"choose the column with --{role}-column (data.columns.{role} in a workspace)"
