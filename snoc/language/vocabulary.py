"""The tokens that a model can write, and which objects it has a word for."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from snoc.language.lexicon import Lexicon, Noun, ObjectNames, normalise

PAD, START, END, UNKNOWN = range(4)
SPECIAL = ["<pad>", "<start>", "<end>", "<unknown>"]
NO_WORD = -1


@dataclass(frozen=True)
class Vocabulary:
    tokens: list[str]  # an object's phrase ("hot dog") is one token
    lexicon: Lexicon  # the detector's classes, in the order of its labels
    spoken: list[Noun]  # what a caption calls each class: "table" for "dining table"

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
        spoken = []
        for label, names in enumerate(lexicon.objects):
            uses = {
                noun: sum(counts[form] for form in set(map(normalise, noun)))
                for noun in names.nouns
                if lexicon.label(noun.singular) == label
            }
            if label in held_out or sum(uses.values()) < min_count:
                spoken.append(names.nouns[0])
            else:
                spoken.append(max(uses, key=uses.__getitem__))
                tokens.add(normalise(spoken[-1].singular))
        return cls([*SPECIAL, *sorted(tokens)], lexicon, spoken)

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, sentence: Iterable[str]) -> list[int]:
        return [self._indices.get(token, UNKNOWN) for token in sentence]

    @cached_property
    def object_words(self) -> list[int]:
        """The token of each class, or NO_WORD for a novel one."""
        return [self._indices.get(normalise(noun.singular), NO_WORD) for noun in self.spoken]

    @property
    def seen(self) -> list[bool]:
        return [word != NO_WORD for word in self.object_words]

    def extended(self, labels: Iterable[int]) -> "Vocabulary":
        """With the singular and plural of some novel objects, which thereby become seen."""
        added = {normalise(form) for label in labels for form in self.spoken[label]}
        tokens = [*self.tokens, *sorted(added - {*self.tokens})]
        return Vocabulary(tokens, self.lexicon, self.spoken)

    def to_json(self) -> dict[str, Any]:
        objects = [
            {"name": names.name, "nouns": names.nouns, "spoken": spoken}
            for names, spoken in zip(self.lexicon.objects, self.spoken, strict=True)
        ]
        return {"tokens": self.tokens, "objects": objects}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Vocabulary":
        objects = content["objects"]
        names = [ObjectNames(o["name"], tuple(Noun(*n) for n in o["nouns"])) for o in objects]
        return cls(content["tokens"], Lexicon(names), [Noun(*o["spoken"]) for o in objects])

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}
