"""Between a sentence and its words."""

import re
import unicodedata
from collections.abc import Iterable

_WORD = re.compile(r"(?<=[^\W_])'s\b|[^\W_]+")

# What one caption may need twice: "a man on a horse and a dog".
FUNCTION_WORDS = frozenset({"a", "an", "the", "and", "is", "are", "of", "his", "her", "its", "'s"})


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. A possessive "'s" is a word of its own."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'")
    return _WORD.findall(plain)


def sentence(tokens: Iterable[str]) -> str:
    return " ".join(tokens).replace(" 's", "'s")
