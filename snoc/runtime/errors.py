"""Failures that the user can mend. They end a command with one message and no traceback."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

# Control codes, line breaks, overrides of the writing direction, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class SnocError(Exception):
    """The message names the thing, the cause and the way out."""


class DamagedError(SnocError):
    """Something that snoc stored is incomplete or no longer what was written."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(path, problem)
        self.path = path

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


def printable(name: object) -> str:
    r"""Text that stays on its line and cannot steer a terminal: a line break becomes `\n`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(name))


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or nothing when none is near."""
    nearest = get_close_matches(name, list(valid), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def first_few(items: Sequence[object], limit: int = 5) -> str:
    """The start of a list that may be too long for a message."""
    shown = ", ".join(map(printable, items[:limit]))
    return f"{shown} and {len(items) - limit} more" if len(items) > limit else shown
