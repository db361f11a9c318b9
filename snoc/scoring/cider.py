"""CIDEr-D (Vedantam et al. 2015) as a reward: fixed document frequencies, and no Java."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Tokens = Sequence[Hashable]  # words, or their indices in a vocabulary
NGram = tuple[Hashable, ...]

_ORDERS = 4
_SIGMA = 6.0
_CACHED_PHOTOS = 4096  # bounds the memory that the references' vectors take


class _Vector(NamedTuple):
    weights: dict[NGram, float]  # tf-idf
    norms: list[float]  # of each order
    length: int  # in bigrams, as the COCO evaluation counts it


class CiderD:
    """Equal to pycocoevalcap's CIDEr when the photos scored are those that it was built from."""

    def __init__(self, references: Sequence[Sequence[Tokens]]) -> None:
        """`references` holds each photo's sentences, and fixes the document frequencies."""
        self._references = references
        frequencies: Counter[NGram] = Counter()
        for sentences in references:
            frequencies.update({ngram for tokens in sentences for ngram in _ngrams(tokens)})
        self._rarest = math.log(max(len(references), 1))
        # An n-gram of one photo weighs the same as one of none, and most are of one.
        self._idf = {
            ngram: self._rarest - math.log(photos)
            for ngram, photos in frequencies.items()
            if photos > 1
        }
        self._targets = lru_cache(_CACHED_PHOTOS)(self._vectors_of)

    def score(self, captions: Sequence[Tokens], photos: Sequence[int]) -> NDArray[np.float64]:
        """Each caption's CIDEr-D, from 0 to 10, for the photo at that index: (B,)."""
        scores = np.empty(len(captions))
        for i, (caption, photo) in enumerate(zip(captions, photos, strict=True)):
            vector, targets = self._vector(caption), self._targets(photo)
            scores[i] = 10 * sum(_similarity(vector, target) for target in targets) / len(targets)
        return scores

    def _vectors_of(self, photo: int) -> list[_Vector]:
        return [self._vector(tokens) for tokens in self._references[photo]]

    def _vector(self, tokens: Tokens) -> _Vector:
        weights, squares = {}, [0.0] * _ORDERS
        for ngram, count in Counter(_ngrams(tokens)).items():
            weights[ngram] = weight = count * self._idf.get(ngram, self._rarest)
            squares[len(ngram) - 1] += weight * weight
        return _Vector(weights, list(map(math.sqrt, squares)), max(len(tokens) - 1, 0))


def _similarity(caption: _Vector, target: _Vector) -> float:
    """The mean over orders of a clipped cosine, less for a difference in length."""
    total = 0.0
    for ngram, weight in caption.weights.items():
        if other := target.weights.get(ngram):
            order = len(ngram) - 1
            total += min(weight, other) * other / (caption.norms[order] * target.norms[order])
    return total / _ORDERS * math.exp(-((caption.length - target.length) ** 2) / (2 * _SIGMA**2))


def _ngrams(tokens: Tokens) -> Iterator[NGram]:
    for order in range(1, _ORDERS + 1):
        yield from zip(*(tokens[start:] for start in range(order)), strict=False)
