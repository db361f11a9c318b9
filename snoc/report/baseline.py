"""The F1 of naming an object whenever it is found: a bare threshold, with no captioner."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from snoc.report.run import JudgedSplit
from snoc.scene.detections import Floats
from snoc.scoring.bootstrap import Draws, Sample, interval, value
from snoc.scoring.f1 import ObjectTally

SCORES = [percent / 100 for percent in range(1, 100)]  # the thresholds of a detector's boxes
AREAS = [0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1]  # of true boxes, as shares of the photo


class Evidence(NamedTuple):
    split: JudgedSplit
    strength: Floats  # (N, C): the score or the area of each object's best box, 0 without one

    def f1(self, threshold: float, resamples: int) -> tuple[Draws, dict[str, Draws]]:
        """Times 100: over all objects, and of each."""
        split = self.split
        found = (self.strength > 0) & (self.strength >= np.float32(threshold))
        # In the order of the ids, as in `Scorer`, so that a baseline meets the models' resamples.
        order = np.argsort(np.array([str(id) for id in split.ids]))
        sample = Sample.draw(order[split.scored[order]], resamples)
        mean, objects = ObjectTally(split.objects, split.positive, found).scores(sample)
        return 100 * mean, {name: 100 * np.asarray(own["f1"]) for name, own in objects.items()}


def baseline(
    val: Evidence, test: Evidence, thresholds: Sequence[float], resamples: int
) -> dict[str, Any]:
    """F1 on test at the threshold that is best on val, under the keys of a summary of `Scores`."""
    on_val = {threshold: val.f1(threshold, resamples=0)[0][0] for threshold in thresholds}
    tied = [threshold for threshold, f1 in on_val.items() if f1 == max(on_val.values())]
    threshold = tied[len(tied) // 2]
    mean, objects = test.f1(threshold, resamples)
    return {
        "threshold": threshold,
        "f1": value(mean),
        "objects": {name: {"f1": value(draws)} for name, draws in objects.items()},
        "intervals": {
            "f1": interval(mean),
            "objects": {name: {"f1": interval(draws)} for name, draws in objects.items()},
        },
    }
