"""What a captioner learns from."""

from collections.abc import Sequence
from typing import NamedTuple

from snoc.datasets.dataset import Dataset, Sentence
from snoc.language.vocabulary import Vocabulary
from snoc.memory.scenes import Scenes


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
