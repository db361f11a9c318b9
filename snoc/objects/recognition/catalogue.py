"""What tells taught objects from each other, and from everything else.

A distance is one less the cosine of two embeddings. Two photos of one mug are about 0.15 apart,
of two mugs 0.5, and of unrelated things 1. The constants were chosen on val and the tuning halves.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from snoc.objects.background import Background
from snoc.objects.recognition.hues import hue_spreads
from snoc.scene.detections import EMPTY, Floats, Ints
from snoc.scene.vectors import unit

NOISE = 4e-4  # the variance from which a way in which one object's examples differ is discounted
FOLDS = 5
USUAL_SPREAD, LEAST_SPREAD = 0.16, 0.04  # The first is for an object with a single example.
FAR = 0.6  # A rival beyond this is no look-alike, and does not move the bar.
FAMILY = 0.25  # Objects this near are of one range of products, and their photos vary alike.
HIGHEST_BAR = 0.45  # beyond which a photo may share no more than its setting with the examples
# Examples that spread more than VARIED show a kind of thing ("my buses") and not one thing. In a
# photo that shows that kind, their bar lies further out.
VARIED, LEEWAY, HIGHEST_KIND_BAR = 0.18, 3.0, 1.3
SHOWS_KIND, SOFTNESS = 0.108, 0.004  # the cosine of a region and the kind's noun
SHARES_KIND = 0.09  # the same, of another object's examples
# A small thing's crop is blurred and off centre, so its bar is this many times as far out, within
# these shares of the way to the nearest rival.
BLUR, TOWARDS_RIVAL = 1.75, (0.7, 0.9)
ONE_PHOTO = 1.3  # how much further a thing is from one photo of it than from the mean of several
HUE_WEIGHT = 10  # within a family
STEEPNESS, RIVALRY = 2.75, 40  # of a score, around the bar and around the runner-up's distance


class Verdict(NamedTuple):
    label: int
    similarity: float
    passes: bool  # whether it is within the object's bar, and nearer than any counter-example
    score: float  # the chance that the name is right
    runner_up: int  # the next nearest object, or EMPTY


class Catalogue(NamedTuple):
    """K objects, and N counter-examples."""

    axes: Floats  # (A, E): the ways in which the examples of one object differ
    means: Floats  # (K, E)
    counter: Floats  # (N, E)
    spreads: Floats  # (K,): the usual distance of an example from the mean of the others
    bars: Floats  # (K,): the distance up to which a photo is of the object
    small_bars: Floats  # (K,): the same, for the crop of a small thing
    kind_bars: Floats  # (K,): the same, for a photo that shows the object's kind
    kinds: Floats  # (K, E): the embedding of each kind's noun
    region_means: Floats  # (K, E): of its examples' regions
    hues: Floats  # (K, B): the mean of its examples'
    hue_spreads: Floats  # (K,)

    @classmethod
    def learn(
        cls,
        examples: Sequence[Floats],
        hues: Sequence[Floats],
        counter: Floats,
        region_means: Floats,
        kinds: Floats,
        centre: Floats,
        individual: Sequence[bool],
    ) -> "Catalogue":
        """`examples` has each object's embeddings, and they and `counter` are less `centre`."""
        space, means = _fit(examples)
        spreads, rivals = _spreads_and_rivals(examples, held_out_distances(examples))
        rivals = np.minimum(rivals, (1 - space.whitened(counter) @ means.T).min(0, initial=FAR))
        bars = np.minimum(spreads**0.5 * rivals.clip(LEAST_SPREAD) ** 0.25, HIGHEST_BAR)
        small_bars = (BLUR * bars).clip(*np.outer(TOWARDS_RIVAL, rivals)).clip(bars)

        things = unit(np.vstack([*(own.mean(0) for own in examples), counter]) + centre)
        sharing = things @ kinds.T >= SHARES_KIND
        np.fill_diagonal(sharing, False)
        leeway = LEEWAY * (spreads - VARIED).clip(0) * ~(sharing.any(0) | np.array(individual))
        kind_bars = np.minimum(bars + leeway, HIGHEST_KIND_BAR)
        all_bars = bars, small_bars, kind_bars
        whitened = space.axes, means, space.whitened(counter)
        colours = unit(np.stack([own.mean(0) for own in hues])), hue_spreads(hues)
        return cls(*whitened, spreads, *all_bars, kinds, region_means, *colours)

    def bars_showing(self, kinds: Floats) -> Floats:
        """For a photo whose regions have at best these cosines with each kind: (K,) -> (K,)."""
        shown = (1 + np.tanh((kinds - SHOWS_KIND) / SOFTNESS / 2)) / 2
        bars: Floats = self.bars + shown * (self.kind_bars - self.bars)
        return bars

    def judge(self, embedding: Floats, bars: Floats, hues: Callable[[], Floats]) -> list[Verdict]:
        """On the nearest object, and then on each kind of thing that passes its bar.

        Hues choose among look-alikes and move the score. They never refuse a photo, since a new
        background changes them too.
        """
        [query] = _space(self.axes).whitened(embedding[None])
        distances = (1 - self.means @ query).clip(1e-4)
        weighed = distances * self._by_hue(distances, hues)
        to_counter = (1 - self.counter @ query).min(initial=np.inf).clip(1e-4) / ONE_PHOTO
        by_kind = (distances <= bars) & (self.kind_bars > self.bars)
        ranked = np.argsort(weighed)
        first = ranked[0] if distances[ranked[0]] <= bars[ranked[0]] else distances.argmin()

        verdicts = []
        for label in [first, *ranked[by_kind[ranked] & (ranked != first)]]:
            distance, others = distances[label], ranked[ranked != label][:1]
            counter = to_counter if distance < FAR else np.inf
            # Things of two kinds may well share a photo, so only look-alikes take from its score.
            alike = others[1 - self.means[others] @ self.means[label] < FAR]
            lead = min([*weighed[alike] / weighed[label], counter / distance])
            score = _odds(bars[label] / weighed[label], STEEPNESS) * _odds(lead, RIVALRY)
            passes = distance <= min(bars[label], counter)
            runner_up = others[0] if len(others) else EMPTY
            verdicts.append(Verdict(label, 1 - distance, passes, score, runner_up))
        return verdicts

    def _by_hue(self, distances: Floats, hues: Callable[[], Floats]) -> Floats:
        """A factor for each distance, which is 1 where hues differ as much as usual: (K,)."""
        family = 1 - self.means @ self.means[distances.argmin()] < FAMILY
        if family.sum() < 2 or distances.min() > FAR:
            return np.ones_like(distances)
        usual = self.hue_spreads[family].mean()
        factors: Floats = (1 + HUE_WEIGHT * (1 - self.hues @ hues())) / (1 + HUE_WEIGHT * usual)
        factors[~family] = factors[family].max()
        return factors


def held_out_distances(examples: Sequence[Floats]) -> Floats:
    """Of each example to each object, as learnt without it: (all examples, K).

    An object's only example is at 0 from it.
    """
    folds = np.concatenate([np.arange(len(own)) % FOLDS for own in examples])
    embeddings = np.concatenate(examples)
    distances = np.empty((len(embeddings), len(examples)), np.float32)
    for fold in np.unique(folds):
        others = [own[(np.arange(len(own)) % FOLDS != fold) | (len(own) == 1)] for own in examples]
        space, means = _fit(others)
        distances[folds == fold] = 1 - space.whitened(embeddings[folds == fold]) @ means.T
    return distances


def owners(examples: Sequence[Floats]) -> Ints:
    return np.repeat(np.arange(len(examples)), [len(own) for own in examples])


def _fit(examples: Sequence[Floats]) -> tuple[Background, Floats]:
    """A space that discounts pose, light and setting, and each object's mean in it: (K, E)."""
    deviations = np.concatenate([own - own.mean(0) for own in examples])
    freedom = max(len(deviations) - len(examples), 1)
    variances, axes = np.linalg.eigh(deviations.T @ deviations / freedom)
    variances, axes = variances[-freedom:].clip(0), axes.T[-freedom:]
    lost = 1 - np.sqrt(NOISE / (NOISE + variances))
    space = _space((np.sqrt(lost)[:, None] * axes).astype(np.float32))
    whitened = space.whitened(np.concatenate(examples))
    starts = np.searchsorted(owners(examples), np.arange(len(examples)))
    return space, unit(np.add.reduceat(whitened, starts))


def _space(axes: Floats) -> Background:
    return Background(np.zeros(axes.shape[1], np.float32), axes)


def _spreads_and_rivals(examples: Sequence[Floats], distances: Floats) -> tuple[Floats, Floats]:
    """How far from each object its own examples lie, and those of the nearest other: (K,), (K,)."""
    counts = np.array([len(own) for own in examples])
    means = np.add.reduceat(distances, counts.cumsum() - counts) / counts[:, None]
    spreads = np.where(counts > 1, means.diagonal().clip(LEAST_SPREAD), USUAL_SPREAD)
    np.fill_diagonal(means, FAR)
    # A few examples measure both badly, so each goes halfway to that of the object's family.
    family = (means < FAMILY) | np.eye(len(means), dtype=bool)
    logs = np.log([spreads, means.min(0).clip(LEAST_SPREAD)])
    spreads, rivals = np.exp((logs + logs @ family / family.sum(0)) / 2)
    return spreads, rivals


def _odds(ratio: float, power: float) -> float:
    """From 0 to 1, and a half where the ratio is 1."""
    return float(1 + np.tanh(power * np.log(ratio) / 2)) / 2
