"""Plurals and articles."""

from functools import cache
from typing import Any

# Singular nouns with these endings look plural: "glass", "bus", "iris", "canvas".
_FALSE_PLURALS = ("ss", "us", "is", "as")


@cache
def _engine() -> Any:
    import inflect  # slow to import, and most stages read forms that are already inflected

    return inflect.engine()


@cache
def plural(name: str) -> str:
    """The plural in the name's own letter case. A name that is plural stays as it is."""
    lower = name.lower()
    if lower.endswith("s") and not lower.endswith(_FALSE_PLURALS):
        return name
    # inflect takes a capital for a proper name ("Puppy" -> "Puppys"), so it sees lower case.
    inflected: str = _engine().plural_noun(lower)
    pairs = enumerate(zip(lower, inflected, strict=False))
    shared = next((i for i, (old, new) in pairs if old != new), len(lower))
    return name[:shared] + inflected[shared:]


@cache
def article(word: str) -> str:
    """ "a" or "an", by sound: "an hour", "a unicycle", "an SUV"."""
    phrase: str = _engine().a(word)
    return "an" if phrase.startswith("an ") else "a"


def mend_articles(tokens: list[str]) -> list[str]:
    """Make each "a" or "an" agree with the word after it."""
    following = [*tokens[1:], None]
    return [
        article(after) if token in ("a", "an") and after else token
        for token, after in zip(tokens, following, strict=False)
    ]
