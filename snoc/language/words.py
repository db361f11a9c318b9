"""Between a sentence and its words."""

import re
import unicodedata
from collections.abc import Iterable

from snoc.language.inflection import unaccented

_WORD = re.compile(r"(?<=[^\W_])'s\b|[^\W_]+")

# What stands right behind the word before it.
CLINGING = re.compile(r"'s|[,.;:!?)]+")

DETERMINERS = frozenset({"a", "an", "the", "his", "her", "its", "their"})
PREPOSITIONS = frozenset({"of", "in", "on", "at", "to", "with", "by", "for", "from", "near"})
# What one caption may need twice: "a man in a hat on a horse in a field".
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | {"and", "is", "are", "'s"}
VERBS = {"is", "are", "has", "have", "sits", "stands", "lies"}  # the usual main verbs of captions


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. A possessive "'s" is a word of its own."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'")
    return _WORD.findall(plain)


def sentence(tokens: Iterable[str]) -> str:
    return "".join(token if CLINGING.fullmatch(token) else f" {token}" for token in tokens).lstrip()


def parts_of_speech(word: str) -> list[str]:
    from lemminflect import getAllLemmas

    return list(getAllLemmas(word.lower()))


def in_dictionary(word: str) -> bool:
    # The dictionary lists neither "of" nor its like, and would find "tok" in "TOK".
    plain = word.isalpha() and word[1:] == word[1:].lower()
    return plain and (word in FUNCTION_WORDS or bool(parts_of_speech(unaccented(word))))
