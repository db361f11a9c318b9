"""A text file with a noun on each line: `snake`, or with finer phrases, `snake | cobra | viper`."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from snoc.language.lexicon import normalise, refuse_alike
from snoc.runtime.errors import SnocError
from snoc.store.files import read_lines

MAX_WORDS = 10
MAX_PHRASES = 20_000  # A core takes about an hour to embed them.

_COMMENT = re.compile(r"(?:^#(?!\d)|\s#\s).*")  # "#2 pencil" is a noun.
_BULLET = re.compile(r"^(?:[-*\u2022\u2013]|\d+[.)])\s+")
_ARTICLE = re.compile(r"^(?:an?|the) ")
_SEPARATOR = re.compile(r"[;\t]|(?<!\d),|,(?!\d)")


class Phrase(NamedTuple):
    text: str  # what a photo is compared with
    noun: str  # what the caption then says


def read_phrases(path: Path) -> list[Phrase]:
    """Each noun as a phrase of its own, followed by its finer ones."""
    phrases = []
    for line in read_lines(path):
        entry = _BULLET.sub("", _COMMENT.sub("", unicodedata.normalize("NFC", line)))
        texts = [_checked(text, path) for part in entry.split("|") if (text := _tidied(part))]
        phrases += [Phrase(text, texts[0]) for text in texts]
    if not phrases:
        raise SnocError(f"{path} lists no nouns. It should hold one noun a line.")
    if len(phrases) > MAX_PHRASES:
        raise SnocError(
            f"{path} lists {len(phrases):,} nouns and phrases, and the most is {MAX_PHRASES:,}. "
            "Keep those that your photos may show."
        )
    refuse_alike(phrase.noun for phrase in phrases)
    return phrases


def merged(phrases: Iterable[Phrase]) -> list[Phrase]:
    """Each text once, for the last noun that lists it. A noun keeps its first spelling."""
    spellings: dict[str, str] = {}
    by_text = {}
    for text, noun in phrases:
        by_text[normalise(text)] = Phrase(text, spellings.setdefault(normalise(noun), noun))
    return list(by_text.values())


def _tidied(part: str) -> str:
    """Without what a spreadsheet, or a list in code, leaves around a noun."""
    return _ARTICLE.sub("", part.strip().strip(',;\t "\u201c\u201d'))


def _checked(text: str, path: Path) -> str:
    if _SEPARATOR.search(text):
        cause = "has a comma, a semicolon or a tab"
    elif not normalise(text):
        cause = "has no letter or digit"
    elif len(text.split()) > MAX_WORDS:
        cause = f"has more than {MAX_WORDS} words"
    else:
        return " ".join(text.split())
    raise SnocError(
        f"{text[:60]!r} in {path} {cause}, so it is not one noun. Put each noun on a line of its "
        'own, with any finer phrases after bars: "snake | cobra | viper".'
    )
