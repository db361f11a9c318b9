"""The prepared data set: all that training may know. It holds no caption of a test photo."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from snoc.language.vocabulary import Vocabulary
from snoc.store.files import Format

FORMAT = Format("data set", 1)

PhotoId = int | str


class Sentence(NamedTuple):
    row: int  # its photo's row in the stores
    tokens: list[str]


class Split(NamedTuple):
    rows: list[int]
    ids: list[PhotoId]  # as the captions file has them


@dataclass(frozen=True)
class Dataset:
    vocabulary: Vocabulary
    held_out: list[int]  # the labels of the objects that are novel on purpose
    splits: dict[str, Split]  # train, val and test
    donors: list[int]  # rows of photos that may lend regions, never captions
    sentences: list[Sentence]  # of the training photos
    texts: list[str]  # the same as written, since a parser needs their commas
    val_sentences: list[Sentence]  # of the val photos that name no held-out object

    def save(self, path: Path) -> None:
        FORMAT.write(path, {**vars(self), "vocabulary": self.vocabulary.to_json()})

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        content = FORMAT.read(path)
        return cls(
            Vocabulary.from_json(content["vocabulary"]),
            content["held_out"],
            {name: Split(*split) for name, split in content["splits"].items()},
            content["donors"],
            [Sentence(*sentence) for sentence in content["sentences"]],
            content["texts"],
            [Sentence(*sentence) for sentence in content["val_sentences"]],
        )
