"""The names of the objects that a model knows, and which of them its training sentences use."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from snoc.language.names import Name
from snoc.language.tokenizer import SPECIAL


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]  # of the training sentences; an object's phrase ("hot dog") is one
    lexicon: Lexicon  # the detector's classes, in the order of its labels
    spoken: list[Noun]  # what a caption calls each class: "table" for "dining table"
    seen: list[bool]  # whether real training sentences name the class; the others are novel
    # Of taught objects: the noun that stands in for the name, or None if the name is no word
    # and nobody knows what it names.
    kinds: Mapping[int, Noun | None] = field(default_factory=dict)
    proper: frozenset[int] = frozenset()  # the objects that take no article
    asked_for: frozenset[int] = frozenset()  # those that are novel on purpose: held out, or taught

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
            # A sentence cannot tell "bow (weapon)" from "bow (ribbon)", so the first has the word.
            owner = label if names.offered else lexicon.label(names.nouns[0].singular)
            uses = {
                noun: sum(counts[form] for form in set(map(normalise, noun)))
                for noun in names.nouns
                if (mention := lexicon.mention(normalise(noun.singular))) and mention.label == owner
            }
            seen.append({label, owner}.isdisjoint(held_out) and sum(uses.values()) >= min_count)
            spoken.append(max(uses, key=uses.__getitem__) if seen[-1] else names.nouns[0])
            if seen[-1]:
                tokens.add(normalise(spoken[-1].singular))
        return cls(sorted(tokens), lexicon, spoken, seen, asked_for=frozenset(held_out))

    @property
    def novel(self) -> list[int]:
        classes = enumerate(self.lexicon.objects)
        return [label for label, names in classes if not (self.seen[label] or names.offered)]

    @property
    def offered(self) -> list[int]:
        return [label for label, names in enumerate(self.lexicon.objects) if names.offered]

    def extended(self, labels: Iterable[int]) -> "Vocabulary":
        """With the singular and plural of some novel objects, to train on made-up sentences."""
        added = {normalise(form) for label in labels for form in self.spoken[label]}
        return replace(self, words=[*self.words, *sorted(added - self._known)])

    def including(self, names: Iterable[str], offered: Container[str] = ()) -> "Vocabulary":
        """With the objects that it lacks after its own. They are novel unless it has their word."""
        listed = set(self.lexicon.names)
        lacking = (name for name in names if not (name in offered and name in listed))
        return self._including(Lexicon.of(lacking, offered).objects)

    def labels(self, names: Iterable[str], offered: Container[str] = ()) -> list[int]:
        """An offered noun is no other word for a class: a "bat" may be no baseball bat."""
        own = {name: label for label, name in enumerate(self.lexicon.names)}
        return [own[name] if name in offered else self.lexicon.label(name) for name in names]

    def taught(self, given: Sequence[str | Name]) -> "Vocabulary":
        """With objects that a user asks for: novel, so that a caption names them, and as given."""
        names = [Name(name) if isinstance(name, str) else name for name in given]
        refuse_many([name.text for name in names], MAX_OBJECTS, "objects to teach or find")
        refuse_alike(name.text for name in names)
        own = {normalise(n.text): ObjectNames(n.text, (n.noun,)) for n in names if self._is_new(n)}
        vocabulary = self._with(self.lexicon.objects, own.values())
        vocabulary = vocabulary._including(ObjectNames.of(name.text) for name in names)
        spoken, seen = list(vocabulary.spoken), list(vocabulary.seen)
        kinds, proper, asked_for = dict(self.kinds), set(self.proper), set(self.asked_for)
        for name in names:
            label = vocabulary.lexicon.label(name.text)
            is_new = label >= len(self.seen)
            if name.proper:
                spoken[label] = name.noun
                proper.add(label)
            elif is_new or not self.seen[label]:  # A seen class's word may be another's proxy.
                spoken[label] = _as_given(name.text, vocabulary.lexicon.objects[label])
            if name.kind or (is_new and not name.is_ordinary):
                kinds[label] = Noun.of(name.kind) if name.kind else None
            seen[label] = False
            asked_for.add(label)
        vocabulary = replace(vocabulary, proper=frozenset(proper), asked_for=frozenset(asked_for))
        return replace(vocabulary, spoken=spoken, seen=seen, kinds=kinds)

    def described(self, given: Sequence[Name]) -> "Vocabulary":
        """With what a user has said of its own objects. Training sentences speak for seen ones."""
        labels = {name: self.lexicon.label(name.text) for name in given}
        novel = [name for name in given if not self.seen[labels[name]]]
        vocabulary = self.taught(novel)
        as_typed = {labels[name]: name.noun for name in novel if not name.is_ordinary}
        spoken = [as_typed.get(label, noun) for label, noun in enumerate(vocabulary.spoken)]
        return replace(vocabulary, spoken=spoken)

    def after(self, earlier: "Vocabulary") -> "Vocabulary":
        """For a model that is tuned further: what it has seen before stays seen."""
        spoken, seen = list(self.spoken), list(self.seen)
        for label, name in enumerate(self.lexicon.names):
            known = earlier.lexicon.mention(normalise(name))
            if known and earlier.seen[known.label] and not seen[label]:
                spoken[label], seen[label] = earlier.spoken[known.label], True
        words = [*self.words, *(word for word in earlier.words if word not in self._known)]
        return replace(self, words=words, spoken=spoken, seen=seen)

    def _is_new(self, name: Name) -> bool:
        """A dog called Teddy is no teddy bear, though that is another word for one."""
        if not (mention := self.lexicon.mention(key := normalise(name.text))):
            return bool(key) and not name.is_ordinary  # `including` takes the others.
        own_noun = self.lexicon.objects[mention.label].nouns[0]
        return name.proper and key != normalise(own_noun.singular)

    def _including(self, others: Iterable[ObjectNames]) -> "Vocabulary":
        objects, unknown = list(self.lexicon.objects), {}
        by_noun = {names.nouns[0]: label for label, names in reversed([*enumerate(objects)])}
        for names in others:
            if names.offered:
                unknown[names.name] = names
            elif mention := self.lexicon.mention(normalise(names.name)):
                objects[mention.label] = replace(objects[mention.label], offered=False)
            elif (label := by_noun.get(names.nouns[0])) is not None:  # "Orange (fruit)"
                nouns = (*objects[label].nouns, *names.nouns[1:])
                objects[label] = replace(objects[label], nouns=nouns, offered=False)
            else:
                unknown[normalise(names.name)] = names
        return self._with(objects, unknown.values())

    def _with(self, objects: Sequence[ObjectNames], added: Collection[ObjectNames]) -> "Vocabulary":
        nouns = [names.nouns[0] for names in added]
        return replace(
            self,
            lexicon=Lexicon([*objects, *added]),
            spoken=[*self.spoken, *nouns],
            seen=[*self.seen, *(normalise(noun.singular) in self._known for noun in nouns)],
        )

    def to_json(self) -> dict[str, Any]:
        objects: list[dict[str, Any]] = [
            {"name": names.name, "nouns": names.nouns, "spoken": spoken, "seen": seen}
            | ({"offered": True} if names.offered else {})
            for names, spoken, seen in zip(
                self.lexicon.objects, self.spoken, self.seen, strict=True
            )
        ]
        for label, kind in self.kinds.items():
            objects[label]["kind"] = kind
        for label in self.proper:
            objects[label]["proper"] = True
        tokens = [*SPECIAL, *self.words]
        return {"tokens": tokens, "objects": objects, "asked_for": sorted(self.asked_for)}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Vocabulary":
        objects = content["objects"]
        names = [
            ObjectNames(o["name"], tuple(Noun(*n) for n in o["nouns"]), "offered" in o)
            for o in objects
        ]
        spoken = [Noun(*o["spoken"]) for o in objects]
        words = content["tokens"][len(SPECIAL) :]
        numbered = list(enumerate(objects))
        kinds = {label: o["kind"] and Noun(*o["kind"]) for label, o in numbered if "kind" in o}
        proper = frozenset(label for label, o in numbered if "proper" in o)
        vocabulary = cls(words, Lexicon(names), spoken, [o["seen"] for o in objects], kinds, proper)
        return replace(vocabulary, asked_for=frozenset(content.get("asked_for", vocabulary.novel)))

    @cached_property
    def _known(self) -> set[str]:
        return set(self.words)


def _as_given(name: str, names: ObjectNames) -> Noun:
    """The object's noun that goes by this name, in the name's own letters."""
    noun = next(n for n in names.nouns if normalise(name) in map(normalise, n))
    if noun.singular == name or normalise(noun.singular) != normalise(name):
        return noun
    return Noun.of(name)
