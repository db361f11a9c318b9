"""Looking a photo up among nouns, by its embedding in the image-text model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from snoc.language.lexicon import normalise
from snoc.objects.nouns.embeddings import embed, load_embeddings
from snoc.objects.nouns.lists import Phrase, merged, read_phrases
from snoc.scene.detections import Floats, Ints
from snoc.scene.vectors import search, unit

LIST = Path(__file__).with_name("nouns.txt")
EMBEDDINGS = Path(__file__).with_name("nouns.safetensors")

# All but the first are in units of the cosine, and were chosen on val and the tuning halves.
RIVALS = 64  # the nearest phrases, which share a photo's score. The others would get next to none.
HANDICAP = 0.01  # of the rarest nouns, or many a piano would be a harpsichord
TEMPERATURE = 0.007  # of the shares
EVEN_ODDS, SPREAD = 0.09, 0.015  # of the logistic curve that says whether any noun fits


class NounIndex:
    def __init__(self, phrases: Sequence[Phrase], vectors: Floats, rarity: Floats) -> None:
        """With each phrase's unit vector, and the rarity of its noun from 0 to 1: (N, E), (N,)."""
        self._phrases, self._vectors, self._rarity = list(phrases), vectors, rarity
        self.names = list(dict.fromkeys(phrase.noun for phrase in phrases))
        labels = {name: label for label, name in enumerate(self.names)}
        self._labels = np.array([labels[phrase.noun] for phrase in phrases])
        # A last dimension, which is 1 in every query, takes the handicap off the cosine.
        self._keys = np.column_stack([vectors, -HANDICAP * rarity]).astype(np.float32)

    @classmethod
    def shipped(cls) -> "NounIndex":
        phrases = read_phrases(LIST)
        return cls(phrases, *load_embeddings(EMBEDDINGS, phrases))

    def including(self, path: Path) -> "NounIndex":
        """With a user's list as well. Its "beagle" is a noun, and no longer a phrase for a dog."""
        added = read_phrases(path)
        phrases = merged([*self._phrases, *added])
        vectors = {normalise(p.text): v for p, v in zip(self._phrases, self._vectors, strict=True)}
        if new := [phrase.text for phrase in phrases if normalise(phrase.text) not in vectors]:
            vectors.update(zip(map(normalise, new), embed(new), strict=True))
        rarity = {normalise(p.noun): r for p, r in zip(self._phrases, self._rarity, strict=True)}
        rarity |= {normalise(phrase.noun): 0 for phrase in added}  # Its writer expects them.
        return NounIndex(
            phrases,
            np.stack([vectors[normalise(phrase.text)] for phrase in phrases]),
            np.array([rarity[normalise(phrase.noun)] for phrase in phrases]),
        )

    def nearest(self, embeddings: Floats, k: int) -> tuple[Ints, Floats]:
        """The k likeliest nouns, as places among `names`, and their scores: (N, E) -> (N, k) each.

        A score is the chance that the photo is chiefly of that noun: the chance that any noun fits
        it, times the share that this one's phrases have among their rivals.
        """
        k = min(k, len(self.names))
        enough = np.sort(np.bincount(self._labels))[-k:].sum()  # So many phrases hold k nouns.
        queries = np.column_stack([unit(embeddings), np.ones(len(embeddings))]).astype(np.float32)
        depth = min(max(int(enough), RIVALS), len(self._labels))
        fits, places = search(queries, self._keys, depth)
        weights = np.exp((fits - fits[:, :1]) / TEMPERATURE)
        any_fits = (1 + np.tanh((fits[:, :1] - EVEN_ODDS) / SPREAD / 2)) / 2
        chances = any_fits * weights / weights.sum(1, keepdims=True)
        labels, scores = np.empty((len(queries), k), int), np.empty((len(queries), k), np.float32)
        for row, found in enumerate(self._labels[places]):
            nouns, noun_of = np.unique(found, return_inverse=True)
            pooled = np.bincount(noun_of, chances[row])
            best = np.argsort(-pooled, kind="stable")[:k]
            labels[row], scores[row] = nouns[best], pooled[best].clip(max=1)
        return labels, scores

    def nearest_phrases(self, embeddings: Floats) -> Floats:
        """The unit vector of the phrase that fits each best: (N, E) -> (N, E)."""
        nearest: Floats = self._vectors[(embeddings @ self._vectors.T).argmax(1)]
        return nearest.astype(np.float32)
