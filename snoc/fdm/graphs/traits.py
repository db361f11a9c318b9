"""What the dictionaries say of a piece, so that a rare word behaves like others of its kind."""

from functools import cache

import lemminflect

from snoc.fdm.graphs import wordlists as known
from snoc.fdm.graphs.tagging import is_plural, look_up, singular
from snoc.fdm.graphs.verbs import inflected

_TAGS = ("NN", "JJ", "VB", "RB")
_ENDINGS = ("ing", "ed", "s", "ly", "er")
_CLASSES = (
    known.ANIMATE,
    known.FEMALE,
    known.MALE,
    known.CLOTHES,
    known.COLOURS,
    known.SIZES,
    known.MATERIALS,
    known.PREPOSITIONS,
    known.BACK_REFERENCES,
    known.ADVERBS,
    known.COLLECTIONS | known.PORTIONS,
    known.AMOUNTS | known.NUMERALS.keys(),
)


@cache
def traits(text: str) -> tuple[bool, ...]:
    """Equally many answers for any text: on its first word, its last word and the whole."""
    words = text.split()
    return (
        *_of_word(words[0]),
        *_of_word(words[-1]),
        inflected(text, "VBG") != text,
        len(words) > 1,
        len(words) > 2,
    )


@cache
def _of_word(word: str) -> tuple[bool, ...]:
    entry, noun = look_up(word), singular(word)
    plurals = lemminflect.getAllInflections(word, "NOUN").get("NNS", ())
    return (
        *(entry.usual.startswith(tag) for tag in _TAGS),
        *(word.endswith(ending) for ending in _ENDINGS),
        *(word in group or noun in group for group in _CLASSES),
        entry.noun,
        bool(entry.verb),
        is_plural(word),
        # LemmInflect lists a noun that can be uncountable among its own plurals, first if it
        # usually is.
        word in plurals,
        word in plurals[:1],
    )
