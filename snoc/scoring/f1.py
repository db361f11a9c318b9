"""F1 of naming objects. Shapes: N photos, C objects, R resamples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from snoc.language.naming import Naming
from snoc.scoring.bootstrap import Draws, Sample, mean_of_defined, ratio


def mentions(
    naming: Naming, objects: Sequence[str], photos: Sequence[Iterable[str]]
) -> NDArray[np.bool_]:
    """Whether any of a photo's sentences names each object: (N, C)."""
    table = np.zeros((len(photos), len(objects)), bool)
    for row, sentences in zip(table, photos, strict=True):
        named = {name for sentence in sentences for name in naming.named(sentence)}
        row[:] = [name in named for name in objects]
    return table


@dataclass(frozen=True)
class ObjectTally:
    objects: Sequence[str]
    positive: NDArray[np.bool_]  # (N, C) a reference names the object
    predicted: NDArray[np.bool_]  # (N, C) the caption does

    def scores(self, sample: Sample) -> tuple[Draws, dict[str, dict[str, Draws | int]]]:
        """The mean F1 of the objects that have a positive photo, and each object's own scores."""
        positive, predicted = self.positive[sample.rows], self.predicted[sample.rows]
        totals = sample.total(np.hstack([positive & predicted, positive, predicted]))
        hits, positives, predictions = np.hsplit(totals, 3)  # each (1 + R, C)
        f1 = np.where(positives > 0, ratio(2 * hits, positives + predictions), np.nan)
        # An object that a resample lacks keeps its own score there, so all means are of one set.
        return sample.defined(mean_of_defined(np.where(np.isnan(f1), f1[0], f1))), {
            name: {
                "f1": sample.defined(f1[:, c]),
                "precision": sample.defined(ratio(hits[:, c], predictions[:, c])),
                "recall": sample.defined(ratio(hits[:, c], positives[:, c])),
                "positives": int(positives[0, c]),
                "predicted": int(predictions[0, c]),
            }
            for c, name in enumerate(self.objects)
        }
