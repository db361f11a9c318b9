"""Training sentences as arrays, and the batches that an epoch draws from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from snoc.datasets.dataset import Sentence
from snoc.language.vocabulary import END, PAD, Vocabulary
from snoc.models.batch import SentenceBatch
from snoc.runtime.device import to_device
from snoc.scene.detections import EMPTY, Ints

BATCHES_SORTED_TOGETHER = 16


@dataclass(frozen=True)
class Examples:
    rows: Ints  # (N,): each sentence's scene
    table: Ints  # (3, N, T): the fields of a SentenceBatch
    lengths: Ints  # (N,): with END

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], vocabulary: Vocabulary, max_length: int
    ) -> "Examples":
        """A longer sentence is cut, and has no END: the model should not learn to stop there."""
        table = np.zeros((3, len(sentences), max_length + 1), np.int32)
        words, labels, plural = table
        words[:], labels[:] = PAD, EMPTY
        for index, (_, tokens) in enumerate(sentences):
            encoded = [*vocabulary.encode(tokens), END][: max_length + 1]
            words[index, : len(encoded)] = encoded
            for place, token in enumerate(tokens[: len(encoded)]):
                if mention := vocabulary.lexicon.mention(token):
                    labels[index, place] = mention.label
                    ambiguous = vocabulary.spoken[mention.label] == (token, token)
                    plural[index, place] = mention.plural or (
                        ambiguous and not _one(tokens[:place])
                    )
        return cls(np.array([s.row for s in sentences], np.intp), table, (words != PAD).sum(1))

    def __len__(self) -> int:
        return len(self.rows)

    def batches(self, size: int, rng: np.random.Generator) -> list[Ints]:
        """Random batches whose sentences are of similar length, so that little is padding."""
        order, pool = rng.permutation(len(self)), size * BATCHES_SORTED_TOGETHER
        order = order[np.lexsort((self.lengths[order], np.arange(len(self)) // pool))]
        batches = [order[start : start + size] for start in range(0, len(self), size)]
        return [batches[index] for index in rng.permutation(len(batches))]

    def sentences(self, batch: Ints, device: torch.device) -> SentenceBatch:
        table = self.table[:, batch, : self.lengths[batch].max()]
        return SentenceBatch(*to_device(table, device).long())


def _one(before: Sequence[str]) -> bool:
    """Whether the words before a noun such as "sheep" make it singular."""
    cues = (word for word in reversed(before[-3:]) if word in ("a", "an", "one", "of"))
    return next(cues, "of") != "of"
