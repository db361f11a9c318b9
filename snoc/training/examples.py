"""Training sentences as arrays, and the batches that an epoch draws from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from snoc.datasets.dataset import Sentence
from snoc.language.tokenizer import END, PAD
from snoc.models.batch import SentenceBatch
from snoc.models.network import Network
from snoc.runtime.device import to_device
from snoc.scene.detections import EMPTY, Ints

BATCHES_SORTED_TOGETHER = 16


@dataclass(frozen=True)
class Examples:
    rows: Ints  # (N,): each sentence's scene
    table: Ints  # (3, N, T): the fields of a SentenceBatch
    lengths: Ints  # (N,): with END

    @classmethod
    def of(cls, sentences: Sequence[Sentence], network: Network, max_length: int) -> "Examples":
        """A longer sentence is cut, and has no END: the model should not learn to stop there."""
        table = np.zeros((3, len(sentences), max_length + 1), np.int32)
        words, labels, _ = table
        words[:], labels[:] = PAD, EMPTY
        for index, (_, sentence) in enumerate(sentences):
            tokens = [*_tokens(sentence, network), (END, EMPTY, False)][: max_length + 1]
            table[:, index, : len(tokens)] = np.transpose(tokens)
        return cls(np.array([s.row for s in sentences], np.intp), table, (words != PAD).sum(1))

    def __len__(self) -> int:
        return len(self.rows)

    def batches(self, size: int, rng: np.random.Generator) -> list[Ints]:
        """Random batches whose sentences are of similar length, so that little is padding."""
        order, pool = rng.permutation(len(self)), size * BATCHES_SORTED_TOGETHER
        order = order[np.lexsort((self.lengths[order], np.arange(len(self)) // pool))]
        batches = [order[start : start + size] for start in range(0, len(self), size)]
        return [batches[index] for index in rng.permutation(len(batches))]

    def batches_by_photo(self, size: int, rng: np.random.Generator) -> list[Ints]:
        """Random batches in which a photo's sentences stay together."""
        order = np.argsort(rng.permutation(self.rows.max(initial=0) + 1)[self.rows], kind="stable")
        return [order[start : start + size] for start in range(0, len(self), size)]

    def sentences(self, batch: Ints, device: torch.device) -> SentenceBatch:
        table = self.table[:, batch, : self.lengths[batch].max()]
        return SentenceBatch(*to_device(table, device).long())


def _tokens(sentence: Sequence[str], network: Network) -> Iterator[tuple[int, int, bool]]:
    """Each token, the class that its word names, and whether it names several."""
    vocabulary = network.vocabulary
    for place, word in enumerate(sentence):
        label, plural = vocabulary.lexicon.mention(word) or (EMPTY, False)
        if label != EMPTY and vocabulary.spoken[label] == (word, word):
            plural = plural or not _one(sentence[:place])
        yield from ((token, label, plural) for token in network.tokenizer.encode(word))


def _one(before: Sequence[str]) -> bool:
    """Whether the words before a noun such as "sheep" make it singular."""
    cues = (word for word in reversed(before[-3:]) if word in ("a", "an", "one", "of"))
    return next(cues, "of") != "of"
