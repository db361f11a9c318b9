"""What a captioner learns from."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from snoc.datasets.dataset import Dataset, Sentence
from snoc.language.vocabulary import Vocabulary
from snoc.memory.scenes import Scenes

log = logging.getLogger(__name__)

FEW_SENTENCES = 100
# Captions of a narrow domain may do with a few hundred, and those of everyday photos do not.
# What tells them apart is the share of their text that is in words too rare to be learnt.
RARE_COUNT, RARE_SHARE = 3, 0.1


class Corpus(NamedTuple):
    scenes: Scenes
    vocabulary: Vocabulary
    sentences: Sequence[Sentence]  # a sentence's row is its scene
    val_sentences: Sequence[Sentence]
    texts: Sequence[str] = ()  # the sentences with their capitals and punctuation

    @classmethod
    def of(cls, dataset: Dataset, scenes: Scenes, hide_novel: bool) -> "Corpus":
        # Photos whose captions name a novel object were dropped. Those that remain would teach
        # the model that such an object is never worth naming.
        scenes = scenes.hiding(dataset.vocabulary.novel if hide_novel else [])
        return cls(
            scenes, dataset.vocabulary, dataset.sentences, dataset.val_sentences, dataset.texts
        )

    def as_written(self) -> "Corpus":
        """For a tokenizer that can spell capitals and punctuation, and so learn a house style.

        The val sentences are kept without either, so their loss would say nothing.
        """
        written = [
            Sentence(s.row, text.split())
            for s, text in zip(self.sentences, self.texts, strict=True)
        ]
        return self._replace(sentences=written, val_sentences=[])


def warn_if_too_small(sentences: Sequence[Sentence]) -> None:
    """For a cell that learns its language from these sentences alone."""
    counts = Counter(token for sentence in sentences for token in sentence.tokens)
    rare = sum(count for count in counts.values() if count <= RARE_COUNT) / counts.total()
    if len(sentences) < FEW_SENTENCES or rare > RARE_SHARE:
        log.warning(
            f"{len(sentences)} captions are too few to learn a language from: {rare:.0%} of their "
            f"words occur at most {RARE_COUNT} times. Expect poor captions. "
            "Add more, or tune a pretrained model on these: snoc preset pretrained."
        )
