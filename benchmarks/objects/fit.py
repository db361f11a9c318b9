"""Fit what recognition ships with: `python -m benchmarks.objects.fit SHARED`.

It writes the judge's weights, and first what everyday photos are like if that file is missing.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.objects.sets import OwnSet, Sample, taught
from snoc.datasets.photos import OnDisk, Picture
from snoc.objects.recognition.finder import Recogniser
from snoc.objects.recognition.judge import CANDIDATES, WEIGHTS
from snoc.objects.recognition.places import places
from snoc.objects.recognition.views import EVERYDAY, FORMAT, View, Viewer, crop
from snoc.scene.detections import Floats
from snoc.scene.vectors import unit
from snoc.store.files import write_json
from snoc.store.tensors import save_tensors

VAL_PHOTOS = 150
# The prior: how many photos of strangers there are for each one of a taught object.
AMONG_A_RANGE, AMONG_OTHERS = 3, 1
DECAY = 1e-4


class Case(NamedTuple):
    """One choice, among C candidates and a last outcome: none of them."""

    measures: Mapping[str, Floats]  # (C,) each
    right: Sequence[bool]  # (C + 1,): the outcomes that would be right
    weight: float


def fitted(cases: Sequence[Case]) -> dict[str, float]:
    """The weights of a conditional logit, by maximum likelihood."""
    names = [*cases[0].measures]
    values = np.zeros((len(cases), CANDIDATES + 1, len(names) + 1))
    exists, right = np.zeros((2, *values.shape[:2]), bool)
    for row, case in enumerate(cases):
        count = len(case.right) - 1
        values[row, :count] = np.column_stack([*case.measures.values(), np.ones(count)])
        exists[row, : count + 1], right[row, : count + 1] = True, case.right
    shares = torch.tensor([case.weight for case in cases], dtype=torch.float64)
    scales = torch.tensor([*values[exists].std(0)[:-1], 0])
    weights = torch.zeros(len(names) + 1, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = torch.from_numpy(values) @ weights
        every, good = (logits.where(torch.tensor(m), -1e9).logsumexp(1) for m in (exists, right))
        total = (every - good) @ shares / shares.sum() + DECAY * (weights * scales).square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {name: round(w, 2) for name, w in zip([*names, "bias"], weights.tolist(), strict=True)}


def likeliest_views(known: Recogniser, photo: Picture) -> tuple[View, View]:
    """Of the likeliest place, and of the whole photo."""
    whole, maps, _ = known.glance(photo)
    return known.viewer([crop(photo, next(places(maps, [])))])[0], whole


def individual_cases(own: OwnSet) -> list[Case]:
    """Each half, without and with counter-examples, and each object alone, weigh the same."""
    everything = taught(own.examples)  # Its crops serve all the trials, which saves many passes.
    views = [(name, *likeliest_views(everything, photo)) for photo, name in own.shots]

    def trial(known: Recogniser, strangers: float, weight: float) -> Iterator[Case]:
        names = [name.text for name in known.names]
        share = np.mean([name in names for name, *_ in views])
        for name, close, whole in views:
            labels, _, measures = known.judge.evidence(close, whole)
            if name not in names:  # A counter-example is as good an answer as none.
                right = [*(labels >= len(names)), True]
                yield Case(measures, right, weight * strangers / (1 - share) / len(views))
            elif (label := names.index(name)) in labels:
                yield Case(measures, [*(labels == label), False], weight / share / len(views))

    cases: list[Case] = []
    for half, counter in own.halves():
        cases += trial(taught(half), AMONG_A_RANGE, 1 / 2)
        cases += trial(taught(half, counter), AMONG_A_RANGE, 1 / 2)
    for name, photos in own.examples.items():
        cases += trial(taught({name: photos}), AMONG_OTHERS, 1 / len(own.examples))
    return cases


def kind_cases(sample: Sample, count: int) -> Iterator[Case]:
    """Of each photo's views, the one that is most like a kind speaks for it."""
    known = taught(sample.examples)
    for path, positives in zip(sample.photos[:count], sample.positives(), strict=False):
        views = likeliest_views(known, OnDisk(path))
        measures = [known.judge.kind_measures(view) for view in views]
        for label, is_there in enumerate(positives):
            best = max(measures, key=lambda each: each["phrase"][label])
            yield Case({name: v[[label]] for name, v in best.items()}, [is_there, not is_there], 1)


def write_everyday(photos: Sequence[Picture]) -> None:
    """A mean embedding, and the mean and inverse covariance of patches."""
    viewer = Viewer()
    viewer.fill(photos)
    maps = map(viewer.patches.feature_map, photos)
    patches = unit(np.concatenate([each.reshape(len(each), -1).T for each in maps]))
    covariance = np.cov(patches.T)
    # Shrunk halfway to a sphere, since a few examples measure the faint directions badly.
    shrunk = covariance / covariance.diagonal().mean() + np.eye(len(covariance))
    arrays = {
        "embedding": np.mean([*map(viewer.embeddings.feature, photos)], 0, np.float32),
        "patch": patches.mean(0),
        "precision": np.linalg.inv(shrunk),
    }
    save_tensors(EVERYDAY, FORMAT, {name: v.astype(np.float16) for name, v in arrays.items()})


def main(shared: Path) -> None:
    val, sets = Sample(shared, "val"), OwnSet.all_in(shared)
    if not EVERYDAY.exists():
        write_everyday([*map(OnDisk, val.photos[:VAL_PHOTOS])])
    cases = [case for own in sets.values() for case in individual_cases(own)]
    weights = {"individual": fitted(cases), "kind": fitted([*kind_cases(val, VAL_PHOTOS)])}
    write_json(WEIGHTS, weights, indent=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
