"""Between a model's tokens and text. A tokenizer knows nothing of objects."""

from collections.abc import Sequence
from typing import Protocol

PAD, START, END, UNKNOWN = range(4)  # the first tokens of every tokenizer
SPECIAL = ["<pad>", "<start>", "<end>", "<unknown>"]


class Tokenizer(Protocol):
    @property
    def pieces(self) -> Sequence[str]:
        """The text of each token: after a space if it starts a word, and empty if it has none."""

    def encode(self, word: str) -> list[int]:
        """The tokens of a word, or of an object's phrase."""


class WordTokenizer:
    """One token for each word or phrase of a list."""

    def __init__(self, words: Sequence[str]) -> None:
        self.pieces = [""] * len(SPECIAL) + [f" {word}" for word in words]
        self._tokens = {word: token for token, word in enumerate(words, len(SPECIAL))}

    def encode(self, word: str) -> list[int]:
        return [self._tokens.get(word, UNKNOWN)]
