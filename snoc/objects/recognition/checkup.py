"""Which objects get confused and which examples are poor, told from the examples alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from snoc.objects.lessons import Lessons, pictures
from snoc.objects.recognition.catalogue import held_out_distances
from snoc.objects.recognition.learning import embeddings, learn_from, read_examples
from snoc.objects.recognition.views import Example, Views
from snoc.scene.detections import Floats

ENOUGH = 3  # examples
OUTLYING = 2.5  # times as far from its object as the other examples are


class Checked(NamedTuple):
    name: str
    kind: str
    examples: int
    recognised: int | None  # of those, when each is held out; None if there is only one
    confused_with: list[str]  # the objects that one of its examples is taken for, or nearly
    poor: dict[str, str]  # what is wrong with each poor example, by its file
    advice: list[str]


def check(lessons: Lessons) -> Iterator[Checked]:
    views = Views()
    examples = read_examples(lessons, views)
    counter = views.examples(pictures(lessons.counter))
    names, catalogue = learn_from(examples, counter, views.centre)
    texts, counts = [name.text for name in names], [len(own) for own in examples.values()]
    distances = held_out_distances([embeddings(own) for own in examples.values()])
    parts = np.split(distances, np.cumsum(counts)[:-1])
    for label, (name, own, part) in enumerate(zip(names, examples.values(), parts, strict=True)):
        right = (part.argmin(1) == label) & (part[:, label] <= catalogue.kind_bars[label])
        close = (part < 1.1 * part[:, [label]]).any(0) | (part.mean(0) < catalogue.spreads[label])
        advice = [f"Give it at least {ENOUGH} examples."] if len(own) < ENOUGH else []
        if catalogue.kind_bars[label] > catalogue.bars[label]:
            advice.append(
                f"Its examples differ so much that another {name.kind} may get its name. If it is "
                "one thing, take closer photos or add counter-examples."
            )
        yield Checked(
            name.text,
            name.kind or "",
            len(own),
            int(right.sum()) if len(own) > 1 else None,
            [texts[other] for other in np.flatnonzero(close) if other != label],
            dict(_poor(own, part, label, texts)),
            advice,
        )


def _poor(
    examples: Sequence[Example], distances: Floats, label: int, names: Sequence[str]
) -> Iterator[tuple[str, str]]:
    own = distances[:, label]
    for place, example in enumerate(examples if len(examples) > 1 else ()):
        if (nearest := distances[place].argmin()) != label:
            yield example.name, f'looks more like "{names[nearest]}"'
        elif own[place] > OUTLYING * np.median(np.delete(own, place)):
            yield example.name, "is unlike the other examples"
