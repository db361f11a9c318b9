"""Looking a photo up among nouns, by its embedding in the image-text model."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from snoc.language.lexicon import normalise
from snoc.objects.background import unit
from snoc.objects.nouns.embeddings import embed, load_embeddings
from snoc.objects.nouns.lists import Phrase, merged, read_phrases
from snoc.scene.detections import Floats, Ints

LIST = Path(__file__).with_name("nouns.txt")
EMBEDDINGS = Path(__file__).with_name("nouns.safetensors")

RIVALS = 20  # the nearest nouns, which share a photo's score. The others would get next to none.
TEMPERATURE = 0.01
EVEN_ODDS, SPREAD = 0.1, 0.01


class NounIndex:
    def __init__(self, phrases: Sequence[Phrase], vectors: Floats) -> None:
        """`vectors` has a unit vector for each phrase: (N, E)."""
        self._phrases, self._vectors = list(phrases), vectors
        self.names = list(dict.fromkeys(phrase.noun for phrase in phrases))
        labels = {name: label for label, name in enumerate(self.names)}
        self._labels = np.array([labels[phrase.noun] for phrase in phrases])

    @classmethod
    def shipped(cls) -> "NounIndex":
        phrases = read_phrases(LIST)
        return cls(phrases, load_embeddings(EMBEDDINGS, [phrase.text for phrase in phrases]))

    def including(self, path: Path) -> "NounIndex":
        """With a user's list as well. Its "beagle" is a noun, and no longer a phrase for a dog."""
        phrases = merged([*self._phrases, *read_phrases(path)])
        vectors = {normalise(p.text): v for p, v in zip(self._phrases, self._vectors, strict=True)}
        if new := [phrase.text for phrase in phrases if normalise(phrase.text) not in vectors]:
            vectors.update(zip(map(normalise, new), embed(new), strict=True))
        return NounIndex(phrases, np.stack([vectors[normalise(p.text)] for p in phrases]))

    def nearest(self, embeddings: Floats, k: int) -> tuple[Ints, Floats]:
        """The k likeliest nouns, as places among `names`, and their scores: (N, E) -> (N, k) each.

        A score is the chance that the photo is chiefly of that noun: the chance that it is of any
        one thing, times the noun's share among its rivals.
        """
        labels, cosines = self._search(unit(embeddings.astype(np.float32)), max(k, RIVALS))
        best = cosines[:, :1]
        weights = np.exp((cosines - best) / TEMPERATURE)
        shares = weights / weights[:, :RIVALS].sum(1, keepdims=True)
        of_one_thing = (1 + np.tanh((best - EVEN_ODDS) / SPREAD / 2)) / 2
        return labels[:, :k], (of_one_thing * shares)[:, :k]

    def _search(self, queries: Floats, k: int) -> tuple[Ints, Floats]:
        """A noun is as near as its nearest phrase."""
        k = min(k, len(self.names))
        depth = np.sort(np.bincount(self._labels))[-k:].sum()  # So many phrases hold k nouns.
        cosines, places = self._index.search(queries, int(depth))
        labels = self._labels[places]
        firsts = [np.sort(np.unique(row, return_index=True)[1])[:k] for row in labels]
        kept = np.array(firsts, int).reshape(len(queries), k)
        return np.take_along_axis(labels, kept, 1), np.take_along_axis(cosines, kept, 1)

    @cached_property
    def _index(self) -> Any:
        import faiss  # only here, so that reading the names never loads its OpenMP beside torch's

        index = faiss.IndexFlatIP(self._vectors.shape[1])
        index.add(self._vectors)
        return index
