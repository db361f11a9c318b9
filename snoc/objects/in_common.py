"""Finding what the example photos of an object have in common. They have no boxes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from snoc.datasets.pictures import Picture
from snoc.extraction.cached import CachedDetector, Job
from snoc.extraction.maps import CachedMaps
from snoc.language.names import Name
from snoc.objects.background import Background
from snoc.objects.examples import ByExample, Candidates
from snoc.objects.lessons import refuse_unrelated, warn_of_strays
from snoc.runtime.console import progress
from snoc.scene.detections import Detections, Floats
from snoc.scene.vectors import unit
from snoc.store.cache import ExtractionCache
from snoc.store.files import digest
from snoc.store.tensors import checksum

VERSION = 1  # of cached choices: raise it when `in_common` or its candidates change
PARTNERS = 4  # examples that each is first compared with
ROUNDS = 2
ENOUGH, ALIKE = 5, 0.45  # examples; and the usual similarity of two of them
UNRELATED = 0.11  # the mean similarity below which regions have nothing in common


@dataclass(frozen=True)
class Teacher:
    detector: CachedDetector
    maps: CachedMaps
    background: Background

    def teach(self, examples: Mapping[Name, Iterable[Picture]], min_similarity: float) -> ByExample:
        objects = progress(examples.items(), "teach", "object")
        each = (self._learn(name.text, photos) for name, photos in objects)
        embeddings, taken_for = zip(*each, strict=True)
        learnt = list(examples), np.stack(embeddings), list(taken_for), self.background
        return ByExample(*learnt, min_similarity, self.maps)

    def _learn(self, name: str, examples: Iterable[Picture]) -> tuple[Floats, list[int]]:
        """The mean embedding of its regions (D,), and the classes that they were taken for."""
        photos = list({photo.sha256: photo for photo in examples}.values())
        regions = self._regions(photos)
        agreement = _agreement(regions.embeddings)
        if agreement.mean() < UNRELATED:
            refuse_unrelated(name, len(photos))
        kept = agreement >= UNRELATED / 2
        strays = [photos[place].name or f"#{place + 1}" for place in np.flatnonzero(~kept)]
        warn_of_strays(name, strays)
        labels = np.unique(regions.labels[kept & (regions.scores > 0)])
        return _gain(kept.sum()) * unit(regions.embeddings[kept].mean(0)), labels.tolist()

    def _regions(self, photos: Sequence[Picture]) -> Candidates:
        """Cached, since each command teaches anew and may have hundreds of objects."""
        self.detector.fill(map(Job, photos))
        pairs = [(photo, self._things(self.detector.detections(photo))) for photo in photos]
        key = digest([(photo.sha256, checksum(found._asdict())) for photo, found in pairs])
        if (entry := self._cache.get(key)) is None:
            self.maps.fill(map(Job, photos))
            candidates = [Candidates.of(*pair, self.maps, self.background) for pair in pairs]
            self._cache.put(key, entry := in_common(candidates)._asdict())
        return Candidates(**entry)

    def _things(self, detected: Detections) -> Detections:
        """Without people, who hold and wear things and so are in many examples."""
        classes = self.detector.classes
        people = [label for label, name in enumerate(classes) if name.lower() == "person"]
        return Detections._make(values[~np.isin(detected.labels, people)] for values in detected)

    @cached_property
    def _cache(self) -> ExtractionCache:
        background = checksum(self.background._asdict())
        return ExtractionCache(
            {"examples": VERSION, "background": background, **self.maps.fingerprint}
        )


def in_common(photos: Sequence[Candidates]) -> Candidates:
    """One region of each photo, chosen so that they look alike.

    Each photo starts from the region that has a counterpart in the others, and then takes the one
    nearest to their choices. A single photo gives its most prominent region.
    """
    choices = []
    for place, photo in enumerate(photos):
        partners = [*photos[place + 1 :], *photos[:place]][:PARTNERS]
        echoes = sum(
            (photo.embeddings @ other.embeddings.T).max(1) / len(partners) for other in partners
        )
        choices.append((echoes + photo.priors).argmax())
    embeddings = np.stack(
        [photo.embeddings[choice] for photo, choice in zip(photos, choices, strict=True)]
    )
    for _ in range(ROUNDS):
        for place, photo in enumerate(photos):
            others = unit(embeddings.sum(0) - embeddings[place])
            choices[place] = (photo.embeddings @ others + photo.priors).argmax()
            embeddings[place] = photo.embeddings[choices[place]]
    return Candidates._make(
        np.stack([values[choice] for values, choice in zip(field, choices, strict=True)])
        for field in zip(*photos, strict=True)
    )


def _gain(examples: int) -> float:
    """A few examples' mean keeps their quirks, and matches less well. This makes up for that."""
    quirky, usual = (ALIKE + (1 - ALIKE) / count for count in (min(examples, ENOUGH), ENOUGH))
    return math.sqrt(quirky / usual)


def _agreement(embeddings: Floats) -> Floats:
    """The mean similarity of each to the others: (N, D) -> (N,)."""
    if len(embeddings) == 1:
        return np.ones(1)
    agreement: Floats = ((embeddings @ embeddings.T).sum(1) - 1) / (len(embeddings) - 1)
    return agreement
