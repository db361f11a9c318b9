"""Which objects a text names, by the rules of each protocol in use in the field."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, Protocol

from snoc.language.lexicon import MAX_OBJECTS, Lexicon, ObjectNames, normalise, refuse_many
from snoc.language.words import words
from snoc.runtime.errors import SnocError

NamingProtocol = Literal["snoc", "dcc", "dcc-split", "dnoc"]

# The lists by which DCC's release (Hendricks et al. 2016) computes F1.
DCC_WORDS = {
    "bottle": ("bottle", "bottles"),
    "bus": ("bus", "busses"),
    "couch": ("couch", "couches", "sofa", "sofas"),
    "microwave": ("microwave", "microwaves"),
    "pizza": ("pizza", "pizzas"),
    "racket": ("racket", "rackets", "racquet", "racquets"),
    "suitcase": ("suitcase", "suitcases", "luggage", "luggages"),
    "zebra": ("zebra", "zebras"),
}
# Its split was drawn by other lists: these give 3,021 of the 3,024 novel test photos, and no other.
DCC_SPLIT_WORDS = DCC_WORDS | {"bus": ("bus", "buses", "busses"), "racket": ("racket", "rackets")}

_DCC_PUNCTUATION = re.compile(r"[^a-z0-9\s]+")


class Naming(Protocol):
    def named(self, text: str) -> set[str]:
        """The objects that the text names, each spelt as it was given."""
        ...


def naming(
    protocol: NamingProtocol, objects: Sequence[str], classes: Lexicon | None = None
) -> Naming:
    """The rule by which a text names one of `objects`.

    `classes` are all that the detector knows. Their phrases can hide an object's word under
    the project's protocol: with "wine glass" among them, "a wine glass" names no glass.
    """
    lexicon = including(objects, classes)
    labels = _labels(objects, lexicon)
    known = {name: lexicon.objects[label] for label, name in labels.items()}
    match protocol:
        case "snoc":
            return _LongestPhrase(lexicon, labels)
        case "dcc" | "dcc-split":
            lists = DCC_WORDS if protocol == "dcc" else DCC_SPLIT_WORDS
            forms = {name: lists.get(_word(names), names.nouns[0]) for name, names in known.items()}
            return _WordLists(forms, _dcc_words)
        case "dnoc":
            return _WordLists({name: [_word(names)] for name, names in known.items()}, words)


def including(objects: Sequence[str], classes: Lexicon | None) -> Lexicon:
    """The classes, followed by the objects that are not among them under any name."""
    refuse_many(objects, MAX_OBJECTS, "objects to score")
    lexicon = classes or Lexicon([])
    added, phrases = [], set[str]()
    for name in objects:
        if not (lexicon.mention(normalise(name)) or normalise(name) in phrases):
            added.append(names := ObjectNames.of(name))
            phrases.update(normalise(form) for noun in names.nouns for form in noun)
    return Lexicon([*lexicon.objects, *added]) if added else lexicon


class _LongestPhrase:
    def __init__(self, lexicon: Lexicon, labels: Mapping[int, str]) -> None:
        self._lexicon, self._labels = lexicon, labels

    def named(self, text: str) -> set[str]:
        return {self._labels[label] for label in self._lexicon.named(text) if label in self._labels}


class _WordLists:
    """Any listed form counts wherever it stands, so "a hot dog" names a dog."""

    def __init__(
        self, forms: Mapping[str, Iterable[str]], split: Callable[[str], list[str]]
    ) -> None:
        self._split = split
        self._forms = [(self._spaced(form), name) for name in forms for form in forms[name]]

    def named(self, text: str) -> set[str]:
        spaced = self._spaced(text)
        return {name for form, name in self._forms if form in spaced and form.strip()}

    def _spaced(self, text: str) -> str:
        return f" {' '.join(self._split(text))} "


def _labels(objects: Sequence[str], lexicon: Lexicon) -> dict[int, str]:
    labels: dict[int, str] = {}
    for name in objects:
        label = lexicon.label(name)
        if label in labels:
            raise SnocError(f"{labels[label]!r} and {name!r} are one object. List it once.")
        labels[label] = name
    return labels


def _word(names: ObjectNames) -> str:
    """An object's one word in the papers ("racket" for a tennis racket), or else its own noun."""
    singulars = [noun.singular for noun in names.nouns]
    return next((word for word in map(normalise, singulars) if word in DCC_WORDS), singulars[0])


def _dcc_words(text: str) -> list[str]:
    """DCC deletes punctuation and leaves no space, so "half-zebra" names no zebra."""
    return _DCC_PUNCTUATION.sub("", text.lower()).split()
