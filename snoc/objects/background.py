"""How regions differ in general. Such differences count for little in a match (whitening)."""

from typing import NamedTuple

import numpy as np

from snoc.scene.detections import EMPTY, Floats
from snoc.scene.regions import Regions
from snoc.scene.vectors import unit

SAMPLE, AXES = 10_000, 128  # of a data set's boxes, and of their axes, to keep a model small


class Background(NamedTuple):
    centre: Floats  # (D,)
    axes: Floats  # (N, D): the principal axes, each as long as the root of the share it loses

    @classmethod
    def of(cls, centre: Floats, deviations: Floats) -> "Background":
        """From any regions' features less their `centre`: (D,), (N, D)."""
        _, spreads, axes = np.linalg.svd(deviations.astype(np.float32), full_matrices=False)
        floor = (spreads**2).sum() / len(centre) + 1e-12  # the mean variance of an axis
        lost = 1 - np.sqrt(floor / (floor + spreads**2))
        return cls(centre.astype(np.float32), np.sqrt(lost)[:, None] * axes)

    @classmethod
    def of_boxes(cls, regions: Regions, features: Floats) -> "Background":
        """Not of the classes' prototypes, which would discount all that marks those classes."""
        ids = regions.ids[regions.labels != EMPTY]
        ids = np.sort(np.random.default_rng(0).permutation(ids)[:SAMPLE])
        sample = features[ids].astype(np.float32)
        centre, axes = cls.of(sample.mean(0), sample - sample.mean(0))
        return cls(centre, axes[:AXES])

    def whitened(self, features: Floats) -> Floats:
        """Unit vectors whose inner product says how alike two regions are: (R, D) -> (R, D)."""
        deviations = features - self.centre
        return unit(deviations - deviations @ self.axes.T @ self.axes)
