"""What each novel object is taken for: its proxy words and its confusions, with example boxes."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from snoc.datasets.photos import Photo
from snoc.report.causes import DETECTED
from snoc.report.run import Run

SHOWN = 3  # examples of a novel object, and seen classes beside it


class Example(NamedTuple):
    photo: Photo
    corners: list[float]


class StandIn(NamedTuple):
    """A seen class."""

    word: str
    share: float
    example: Example | None  # from a training photo


class Likeness(NamedTuple):
    name: str
    examples: list[Example]  # from test photos
    slots: int  # how many it fills in the test photos' memories
    proxies: list[StandIn]
    confusions: list[StandIn]
    confusion_source: str | None


def novel_objects(run: Run) -> list[int]:
    """The held-out ones or, with none, the novel classes in test memories, the commonest first."""
    slots = Counter(run.memory.labels[run.dataset.splits["test"].rows].ravel().tolist())
    novel = set(run.dataset.vocabulary.novel)
    return run.dataset.held_out or [label for label, _ in slots.most_common() if label in novel]


def likeness(run: Run, label: int) -> Likeness:
    memory = run.memory.take(run.dataset.splits["test"].rows)
    proxies = Counter(memory.proxies[memory.labels == label].tolist())
    confusions = run.augmentation.confusions if run.augmentation else []
    confusion = next((c for c in confusions if c.novel == label), None)
    return Likeness(
        run.names[label],
        _examples(run, "test", label),
        proxies.total(),
        _stand_ins(run, proxies),
        _stand_ins(run, confusion.counts if confusion else {}),
        confusion.source if confusion else None,
    )


def _stand_ins(run: Run, counts: Mapping[int, int]) -> list[StandIn]:
    return [
        StandIn(
            run.dataset.vocabulary.spoken[label].singular,
            count / sum(counts.values()),
            next(iter(_examples(run, "train", label)), None),
        )
        for label, count in Counter(counts).most_common(SHOWN)
    ]


def _examples(run: Run, split: str, label: int) -> list[Example]:
    """Boxes that are easy to recognise when small, one a photo."""
    rows = np.array(run.dataset.splits[split].rows)
    photos, places = np.nonzero(
        (run.regions.labels[rows] == label) & (run.regions.scores[rows] >= DETECTED)
    )
    boxes, scores = (
        run.regions.boxes[rows[photos], places],
        run.regions.scores[rows[photos], places],
    )
    # Sureness counts most. Size helps up to a point, after which a box is the whole scene.
    clarity = scores**20 * (boxes[:, 2:] - boxes[:, :2]).prod(1).clip(0, 0.25) ** 0.5
    best: dict[int, Example] = {}
    for found in np.argsort(-clarity, kind="stable"):
        row = int(rows[photos[found]])
        best.setdefault(row, Example(run.photos[row], boxes[found].tolist()))
        if len(best) == SHOWN:
            break
    return [*best.values()]
