"""The names of the objects that a model knows, and which of them its training sentences use."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from snoc.language.lexicon import (
    MAX_OBJECTS,
    Lexicon,
    Noun,
    ObjectNames,
    normalise,
    refuse_alike,
    refuse_many,
)
from snoc.language.tokenizer import SPECIAL


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]  # of the training sentences; an object's phrase ("hot dog") is one
    lexicon: Lexicon  # the detector's classes, in the order of its labels
    spoken: list[Noun]  # what a caption calls each class: "table" for "dining table"
    seen: list[bool]  # whether real training sentences name the class; the others are novel

    @classmethod
    def build(
        cls,
        sentences: Iterable[Sequence[str]],
        lexicon: Lexicon,
        held_out: Collection[int],
        min_count: int,
    ) -> "Vocabulary":
        """An object is seen when its names together reach `min_count`, and novel otherwise."""
        counts = Counter(token for sentence in sentences for token in sentence)
        tokens = {token for token, count in counts.items() if count >= min_count}
        spoken, seen = [], []
        for label, names in enumerate(lexicon.objects):
            uses = {
                noun: sum(counts[form] for form in set(map(normalise, noun)))
                for noun in names.nouns
                if lexicon.label(noun.singular) == label
            }
            seen.append(label not in held_out and sum(uses.values()) >= min_count)
            spoken.append(max(uses, key=uses.__getitem__) if seen[-1] else names.nouns[0])
            if seen[-1]:
                tokens.add(normalise(spoken[-1].singular))
        return cls(sorted(tokens), lexicon, spoken, seen)

    @cached_property
    def wordless(self) -> list[int]:
        """The classes whose noun is not among the words, so that they need a proxy."""
        nouns = [normalise(noun.singular) for noun in self.spoken]
        return [label for label, noun in enumerate(nouns) if noun not in self._known]

    @property
    def novel(self) -> list[int]:
        return [label for label, seen in enumerate(self.seen) if not seen]

    def extended(self, labels: Iterable[int]) -> "Vocabulary":
        """With the singular and plural of some novel objects, to train on made-up sentences."""
        added = {normalise(form) for label in labels for form in self.spoken[label]}
        return replace(self, words=[*self.words, *sorted(added - self._known)])

    def including(self, names: Iterable[str]) -> "Vocabulary":
        """With the objects that it lacks after its own. They are novel unless it has their word."""
        unknown = {normalise(n): n for n in names if not self.lexicon.mention(normalise(n))}
        added = [ObjectNames.of(name) for name in unknown.values()]
        nouns = [names.nouns[0] for names in added]
        return Vocabulary(
            self.words,
            Lexicon([*self.lexicon.objects, *added]),
            [*self.spoken, *nouns],
            [*self.seen, *(normalise(noun.singular) in self._known for noun in nouns)],
        )

    def taught(self, names: Sequence[str]) -> "Vocabulary":
        """With objects that a user asks for: novel, so that a caption names them, and as given."""
        refuse_many(names, MAX_OBJECTS, "objects to teach or find")
        refuse_alike(names)
        vocabulary = self.including(names)
        spoken, seen = list(vocabulary.spoken), list(vocabulary.seen)
        for name in names:
            label = vocabulary.lexicon.label(name)
            seen[label] = False
            # A seen class keeps its word, which may be another object's proxy.
            if label >= len(self.seen) or not self.seen[label]:
                spoken[label] = _as_given(name, vocabulary.lexicon.objects[label])
        return replace(vocabulary, spoken=spoken, seen=seen)

    def to_json(self) -> dict[str, Any]:
        objects = [
            {"name": names.name, "nouns": names.nouns, "spoken": spoken, "seen": seen}
            for names, spoken, seen in zip(
                self.lexicon.objects, self.spoken, self.seen, strict=True
            )
        ]
        return {"tokens": [*SPECIAL, *self.words], "objects": objects}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Vocabulary":
        objects = content["objects"]
        names = [ObjectNames(o["name"], tuple(Noun(*n) for n in o["nouns"])) for o in objects]
        spoken = [Noun(*o["spoken"]) for o in objects]
        words = content["tokens"][len(SPECIAL) :]
        return cls(words, Lexicon(names), spoken, [o["seen"] for o in objects])

    @cached_property
    def _known(self) -> set[str]:
        return set(self.words)


def _as_given(name: str, names: ObjectNames) -> Noun:
    """The object's noun that goes by this name, in the name's own letters."""
    noun = next(n for n in names.nouns if normalise(name) in map(normalise, n))
    if noun.singular == name or normalise(noun.singular) != normalise(name):
        return noun
    return Noun.of(name)
