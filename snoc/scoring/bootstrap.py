"""Bootstrap over photos: every score is computed on the photos as they are, and on resamples.

Shapes: N photos, R resamples, K counts a photo.
"""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

SEED = 0  # fixed, so that two systems on the same photos meet the same resamples

Rows: TypeAlias = NDArray[np.intp]
# A score on the real photos and then on each resample, NaN where it is undefined: (1 + R,).
Draws: TypeAlias = NDArray[np.float64]

_BLOCK = 64  # resamples turned into floats at a time


@dataclass(frozen=True)
class Sample:
    rows: Rows  # (N,) which of the scored photos these are
    weights: NDArray[np.uint8]  # (1 + R, N) how often each photo was drawn

    @classmethod
    def draw(cls, rows: Rows, resamples: int) -> Self:
        random = np.random.default_rng(SEED)
        weights = np.ones((1 + resamples, len(rows)), np.uint8)
        for resample in weights[1:]:
            resample[:] = np.bincount(random.choice(len(rows), len(rows)), minlength=len(rows))
        return cls(rows, weights)

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, mask: NDArray[np.bool_]) -> "Sample":
        """The part that a mask over all scored photos selects, in the same resamples."""
        chosen = mask[self.rows]
        return Sample(self.rows[chosen], self.weights[:, chosen])

    def total(self, counts: NDArray[Any]) -> NDArray[np.float64]:
        """Sums of the counts of this sample's photos: (N, K) -> (1 + R, K)."""
        counts = counts.astype(np.float64)
        starts = range(0, len(self.weights), _BLOCK)
        return np.concatenate([self.weights[start : start + _BLOCK] @ counts for start in starts])

    def mean(self, values: NDArray[Any]) -> Draws:
        """(N,) -> (1 + R,)"""
        return self.defined(ratio(self.total(values), self.weights.sum(1)))

    def defined(self, draws: Draws) -> Draws:
        """The draws, less those of no photo, and less the resamples of a single photo."""
        valid = self.weights.max(1, initial=0) > 0
        valid[1:] &= len(self) > 1
        return np.where(valid, draws, np.nan)


def ratio(part: NDArray[Any], whole: NDArray[Any]) -> NDArray[np.float64]:
    """part / whole, which is undefined where the whole is 0."""
    quotient = np.full(part.shape, np.nan)
    np.divide(part, whole, out=quotient, where=whole > 0)
    return quotient


def mean_of_defined(draws: NDArray[np.float64]) -> Draws:
    """(1 + R, K) -> (1 + R,)"""
    return ratio(np.nansum(draws, 1), np.isfinite(draws).sum(1))


def value(draws: Draws) -> float | None:
    return None if np.isnan(draws[0]) else float(draws[0])


def interval(draws: Draws) -> list[float] | None:
    """The central 95% of the resamples in which the score is defined."""
    resampled = _resampled(draws)
    return [float(end) for end in np.percentile(resampled, [2.5, 97.5])] if len(resampled) else None


def p_value(differences: Draws) -> float | None:
    """Two-sided: how often resampling alone moves the difference by as much as it is."""
    resampled, observed = _resampled(differences), differences[0]
    extreme = np.abs(resampled - observed) >= np.abs(observed) - 1e-9
    return (1 + int(extreme.sum())) / (1 + len(resampled)) if len(resampled) else None


def _resampled(draws: Draws) -> NDArray[np.float64]:
    resampled = draws[1:]
    return resampled[np.isfinite(resampled)]
