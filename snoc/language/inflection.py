"""Plurals and articles."""

import re
import unicodedata
from functools import cache
from typing import Any

# Nouns whose ending misleads about their number.
_SINGULARS = {
    *("alias", "atlas", "bias", "canvas", "christmas", "gas", "pancreas"),
    *("axis", "clematis", "ibis", "iris", "mantis", "pelvis", "tennis", "trellis"),
    *("lens", "rhinoceros", "thermos", "abdomen", "ramen", "specimen", "stamen"),
}
_PLURALS = {"bureaus", "caribous", "cpus", "emus", "gnus", "gpus", "menus", "plateaus", "tutus"}
_PAIRS = {
    *("binoculars", "chopsticks", "earbuds", "earphones", "eyeglasses", "goggles", "headphones"),
    *("jeans", "leggings", "pants", "pliers", "scissors", "shorts", "sunglasses", "tongs"),
    *("overalls", "pajamas", "pyjamas", "spectacles", "tights", "trousers", "tweezers"),
}
_PAIRS_OF_GLASSES = {"glasses", "reading glasses", "safety glasses"}
# The singulars that inflect gets wrong.
_SINGULAR_OF = {f"{stem}ies": f"{stem}ie" for stem in ("bean", "hood", "ones", "self", "smooth")}
_SINGULAR_OF["clothes"] = "clothes"

_PREPOSITION = re.compile(r" (?:of|in|on|with) ")
# Read letter by letter. Tokens are lower case, so capitals cannot tell.
_INITIALS = re.compile(r"(?:suv|led|hdmi|[^\Waeiouy_\d]{1,5}|x(?=box|ray|mas).*?)s?\d*")
_SYLLABLE = re.compile(r"[^aeiou][aeiou]")
_TITLES = {"mr", "mrs", "ms", "st"}


@cache
def _engine() -> Any:
    from unittest.mock import patch

    # typeguard rewrites inflect at each import, which takes 3 s, and has no switch to stop it.
    with patch("typeguard.typechecked", lambda function: function):
        import inflect

    return inflect.engine()


def countable(name: str) -> str:
    """What can follow "a": "pair of jeans" for "jeans", "mug" for "mugs", else the name.

    A plural with a capital may be a product's name ("AirPods"), and stays.
    """
    head = _PREPOSITION.split(name)[0]
    noun = head.rpartition(" ")[2]
    if noun.lower() in _PAIRS or head.lower() in _PAIRS_OF_GLASSES:
        return f"pair of {name}"
    if noun.isalpha() and noun.islower() and _is_plural(noun):
        singular = _SINGULAR_OF.get(noun) or _engine().singular_noun(noun) or noun
        return head.removesuffix(noun) + singular + name.removeprefix(head)
    return name


@cache
def plural(name: str) -> str:
    """The plural in the name's own letter case. A name that is plural stays as it is."""
    head = _PREPOSITION.split(name)[0]  # "cup" in "cup of noodles"
    match = re.search(r"([^\W\d_]+)\W*$", head)
    if match is None:
        return f"{name}s"
    return name[: match.start(1)] + _plural_word(match[1]) + name[match.end(1) :]


def _plural_word(word: str) -> str:
    # inflect takes a capital for a proper name ("Puppy" -> "Puppys"), so it sees lower case.
    lower = word.lower()
    if _is_plural(lower):
        return word
    inflected: str = _engine().plural_noun(lower)
    if lower.endswith("s") and inflected == f"{lower}s":
        inflected = f"{lower}es"
    pairs = enumerate(zip(lower, inflected, strict=False))
    shared = next((i for i, (old, new) in pairs if old != new), len(lower))
    return word[:shared] + inflected[shared:]


def _is_plural(word: str) -> bool:
    if word in _SINGULARS or word in _PLURALS:
        return word in _PLURALS
    if word.endswith("s"):  # inflect would make "bu" of "bus"
        return not word.endswith(("ss", "us", "sis"))
    return bool(_engine().singular_noun(word))  # "children", "mice"


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@cache
def article(word: str) -> str:
    """ "a" or "an", by sound: "an hour", "a unicycle", "an SUV", "an 8 ball"."""
    match = re.search(r"[0-9]+|[^\W_]+", unaccented(word))
    if match is None:
        return "a"
    first = match[0]
    if first[0] in "0123456789":
        # Eight, eighty and so on; eleven and eighteen, alone or as thousands or millions.
        vowel = first[0] == "8" or (first[:2] in ("11", "18") and len(first) % 3 == 2)
        return "an" if vowel else "a"
    if _INITIALS.fullmatch(lower := first.lower()) and lower not in _TITLES:
        first = first[0].upper()
    elif _SYLLABLE.match(lower):  # inflect would spell out "LEGO".
        first = lower
    phrase: str = _engine().a(first)
    return "an" if phrase.startswith("an ") else "a"


def mend_articles(tokens: list[str]) -> list[str]:
    """Make each "a" or "an" agree with the word after it."""
    following = [*tokens[1:], None]
    return [
        token[0] + article(after)[1:] if after and _is_article(token, place) else token
        for place, (token, after) in enumerate(zip(tokens, following, strict=False))
    ]


def _is_article(token: str, place: int) -> bool:
    """A capital "A" within a sentence is a letter, as in "vitamin A"."""
    return (token if place else token.lower()) in ("a", "an")
