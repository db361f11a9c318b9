"""The tokens that a model can write, and which objects it has a word for."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from snoc.language.lexicon import Lexicon, Noun, ObjectNames, normalise, refuse_alike

PAD, START, END, UNKNOWN = range(4)
SPECIAL = ["<pad>", "<start>", "<end>", "<unknown>"]
NO_WORD = -1


@dataclass(frozen=True)
class Vocabulary:
    tokens: list[str]  # an object's phrase ("hot dog") is one token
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
        return cls([*SPECIAL, *sorted(tokens)], lexicon, spoken, seen)

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, sentence: Iterable[str]) -> list[int]:
        return [self._indices.get(token, UNKNOWN) for token in sentence]

    @cached_property
    def object_words(self) -> list[int]:
        """The token of each class, or NO_WORD for one that needs a proxy."""
        return [self._indices.get(normalise(noun.singular), NO_WORD) for noun in self.spoken]

    @property
    def novel(self) -> list[int]:
        return [label for label, seen in enumerate(self.seen) if not seen]

    def extended(self, labels: Iterable[int]) -> "Vocabulary":
        """With the singular and plural of some novel objects, to train on made-up sentences."""
        added = {normalise(form) for label in labels for form in self.spoken[label]}
        tokens = [*self.tokens, *sorted(added - {*self.tokens})]
        return replace(self, tokens=tokens)

    def including(self, names: Iterable[str]) -> "Vocabulary":
        """With the objects that it lacks after its own. They are novel unless it has their word."""
        unknown = {normalise(n): n for n in names if not self.lexicon.mention(normalise(n))}
        added = [ObjectNames.of(name) for name in unknown.values()]
        nouns = [names.nouns[0] for names in added]
        return Vocabulary(
            self.tokens,
            Lexicon([*self.lexicon.objects, *added]),
            [*self.spoken, *nouns],
            [*self.seen, *(normalise(noun.singular) in self._indices for noun in nouns)],
        )

    def taught(self, names: Sequence[str]) -> "Vocabulary":
        """With objects that a user asks for: novel, so that a caption names them, and as given."""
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
        return {"tokens": self.tokens, "objects": objects}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Vocabulary":
        objects = content["objects"]
        names = [ObjectNames(o["name"], tuple(Noun(*n) for n in o["nouns"])) for o in objects]
        spoken = [Noun(*o["spoken"]) for o in objects]
        return cls(content["tokens"], Lexicon(names), spoken, [o["seen"] for o in objects])

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}


def _as_given(name: str, names: ObjectNames) -> Noun:
    """The object's noun that goes by this name, in the name's own letters."""
    noun = next(n for n in names.nouns if normalise(name) in map(normalise, n))
    if noun.singular == name or normalise(noun.singular) != normalise(name):
        return noun
    return Noun.of(name)
