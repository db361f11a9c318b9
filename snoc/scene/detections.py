"""What was found in one photo. Shape letters are listed in docs/architecture.md."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

EMPTY = -1  # the label of a place that holds no box


class Detections(NamedTuple):
    """At most `detector.top` boxes, the most confident first."""

    boxes: Floats  # (R, 4): left, top, right, bottom, as shares of the photo's width and height
    scores: Floats  # (R,)
    labels: Ints  # (R,): indices into the detector's classes
    features: Floats  # (R, D): from the detector's own head; D is 0 where it has none
