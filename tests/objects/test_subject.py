import numpy as np
import pytest

from snoc.objects.subject import with_subject
from snoc.scene.found import Found

NAMES = ["sks", "person", "bench", "teddy bear", "cup", "sloth"]
BOXES = {
    "person": (0.2, 0.1, 0.8, 1),
    "bench": (0, 0.1, 1, 0.9),
    "teddy bear": (0.4, 0.4, 0.6, 0.7),
    "cup": (0, 0, 0.2, 0.2),
    "sloth": (0, 0, 1, 1),
    "sks": (0.8, 0.8, 1, 1),
}


@pytest.mark.parametrize(
    ("things", "kind", "left"),
    [
        (["bench", "cup", "teddy bear"], "teddy bear", ["sks", "bench", "cup"]),
        (["bench", "teddy bear", "sloth"], "sloth", ["sks", "bench"]),
        (["bench", "sloth"], "sloth", ["sks", "bench"]),
        (["person", "cup", "sloth"], "person", ["sks", "cup"]),
        (["sks", "person"], None, ["sks", "person"]),
        ([], None, ["sks"]),
    ],
)
def test_the_subject_takes_the_place_of_the_main_thing(things, kind, left):
    boxes = np.array([BOXES[name] for name in things], np.float32).reshape(-1, 4)
    scores, labels = np.full(len(things), 0.9), np.array([*map(NAMES.index, things)], int)
    found, had = with_subject(Found.unrivalled(boxes, scores, labels, scores), 0, NAMES)
    assert (had, [NAMES[label] for label in found.labels]) == (kind, left)
