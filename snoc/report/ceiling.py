"""The F1 of naming an object whenever it is found, which is what seeing alone allows."""

from typing import Any

import numpy as np

from snoc.report.run import JudgedSplit, Mask
from snoc.scoring.bootstrap import Sample, interval, value
from snoc.scoring.f1 import ObjectTally

THRESHOLDS = np.arange(1, 100) / 100


def best_threshold(val: JudgedSplit) -> float | None:
    """One score for all objects, the middle one of a tie. None if no reference names an object."""
    if not val.positive.any():
        return None
    sample = _sample(val, resamples=0)
    tallies = (ObjectTally(val.objects, val.positive, found_at(val, t)) for t in THRESHOLDS)
    f1 = np.array([tally.scores(sample)[0][0] for tally in tallies])
    best = THRESHOLDS[f1 == f1.max()]
    return float(best[len(best) // 2])


def found_at(split: JudgedSplit, threshold: float) -> Mask:
    return split.confidence >= np.float32(threshold)


def ceiling(test: JudgedSplit, found: Mask, resamples: int) -> dict[str, Any]:
    """F1 times 100, over all objects and of each, under the keys of a summary of `Scores`."""
    mean, objects = ObjectTally(test.objects, test.positive, found).scores(_sample(test, resamples))
    each = {name: 100 * np.asarray(scores["f1"]) for name, scores in objects.items()}
    return {
        "f1": value(100 * mean),
        "objects": {name: {"f1": value(draws)} for name, draws in each.items()},
        "intervals": {
            "f1": interval(100 * mean),
            "objects": {name: {"f1": interval(draws)} for name, draws in each.items()},
        },
    }


def _sample(split: JudgedSplit, resamples: int) -> Sample:
    """In the order of the ids, as in `Scorer`, so that a ceiling meets the models' resamples."""
    order = np.argsort(np.array([str(id) for id in split.ids]))
    return Sample.draw(order[split.scored[order]], resamples)
