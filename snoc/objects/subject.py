"""Giving a name that is known in advance to the main thing of every photo."""

from collections.abc import Sequence

import numpy as np

from snoc.scene.boxes import areas
from snoc.scene.detections import EMPTY
from snoc.scene.found import Found
from snoc.scene.regions import WHOLE_PHOTO

A_THING, A_NOUN = 0.7, 0.4  # the least scores of the detector's box, and of the photo's noun
# Things are photographed on these, which are larger than they are.
SUPPORTS, OF_A_SUPPORT = {"bed", "bench", "chair", "couch", "dining table"}, 0.3
MIDDLE = np.array([[0.2, 0.2, 0.8, 0.8]], np.float32)  # of a subject that has no box


def with_subject(found: Found, label: int, names: Sequence[str]) -> tuple[Found, str | None]:
    """The boxes with the main thing's under `label`, and the class that it had, if any."""
    if label in found.labels[found.scores >= A_THING]:
        return found, None
    classes = [names[each] for each in found.labels]
    whole = (found.boxes == WHOLE_PHOTO).all(1)
    centres = (found.boxes[:, :2] + found.boxes[:, 2:]) / 2
    prominence = areas(found.boxes) ** 0.25 * (1 - np.linalg.norm(centres - 0.5, axis=1))
    prominence *= [OF_A_SUPPORT if name in SUPPORTS else 1 for name in classes]
    scores = np.maximum(found.scores, found.true_scores)  # also of boxes that a noun has doubted
    prominence *= scores * (scores >= A_THING) * ~whole
    box, kind = MIDDLE, None
    if prominence.any():
        box, kind = found.boxes[[prominence.argmax()]], classes[prominence.argmax()]
    nouns = np.flatnonzero(whole & (found.true_scores >= (A_NOUN if kind else 0)))
    if len(nouns) and kind != "person":  # The list knows more things, but no people.
        box, kind = MIDDLE if kind in SUPPORTS else box, classes[nouns[0]]
    one = np.ones(1, np.float32)
    subject = Found(box, one, np.array([label]), one, np.array([EMPTY]))
    others = ~whole & np.array([name != kind for name in classes], bool)
    return found.take(others).overruled(subject), kind
