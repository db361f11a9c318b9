"""The mis-labelled probability strategy: what a plain captioner takes each novel object for."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from snoc.errors import SnocError
from snoc.fdm.params import ConfusionParams
from snoc.language.vocabulary import Vocabulary
from snoc.memory.prototypes import Prototypes
from snoc.memory.scenes import Scenes
from snoc.memory.slots import distinct
from snoc.store.files import Format
from snoc.vision.protocols import Ints
from snoc.vision.regions import Regions

log = logging.getLogger(__name__)

FORMAT = Format("confusion table", 1)

PRESENT = 0.3  # the score from which a named object may really be there
SAME_THING = 0.7  # the IoU from which a box is the novel object itself under another label


@dataclass(frozen=True)
class Confusion:
    novel: int
    counts: dict[int, int]  # of the k most often named seen classes
    source: str  # "captions", "prototypes" or "fixed"

    @property
    def shares(self) -> dict[int, float]:
        return {label: count / sum(self.counts.values()) for label, count in self.counts.items()}


def showing_novel(regions: Regions, novel: list[int], min_score: float) -> Ints:
    """The rows in which the detector finds a novel object. No caption has a say in this."""
    return np.flatnonzero((np.isin(regions.labels, novel) & (regions.scores >= min_score)).any(1))


def count_confusions(
    captions: Sequence[str],
    scenes: Scenes,
    prototypes: Prototypes,
    vocabulary: Vocabulary,
    params: ConfusionParams,
) -> list[Confusion]:
    """From a plain captioner's `captions` of the `scenes`.

    An object that it never mistakes for anything falls back on its regions' proxy words.
    """
    regions, features = scenes.regions, scenes.bank.regions
    sure = np.isin(regions.labels, vocabulary.novel) & (regions.scores >= params.min_score)
    named: dict[int, Counter[int]] = {int(n): Counter() for n in np.unique(regions.labels[sure])}
    for row, caption in enumerate(captions):
        if mistake := _mistake(caption, regions.take([row]), vocabulary, params.min_score):
            named[mistake[0]][mistake[1]] += 1

    confusions = []
    for novel, counts in named.items():
        source = "captions" if counts else "prototypes"
        if not counts:
            own = sure & (regions.labels == novel)
            proxies, _ = prototypes.nearest_other(features[regions.ids[own]], regions.labels[own])
            counts = Counter(proxies.tolist())
            log.warning(
                f"The plain captioner mistook {vocabulary.lexicon.names[novel]} for nothing. "
                "Its proxy words take the place of confusions."
            )
        confusions.append(Confusion(novel, dict(counts.most_common(params.k)), source))
    return confusions


def _mistake(
    caption: str, photo: Regions, vocabulary: Vocabulary, min_score: float
) -> tuple[int, int] | None:
    """The photo's largest novel object, and the first object named that the photo does not show."""
    labels, scores = photo.labels[0], photo.scores[0]
    sure = np.isin(labels, vocabulary.novel) & (scores >= min_score) & distinct(photo)[0]
    if not sure.any():
        return None
    largest = int((photo.areas[0] * sure).argmax())
    is_it = photo.overlaps()[0][0][:, sure & (labels == labels[largest])].max(1) >= SAME_THING
    present = labels[(scores >= PRESENT) & ~is_it]
    absent = (
        c for c in vocabulary.lexicon.named(caption) if vocabulary.seen[c] and c not in present
    )
    return next(((int(labels[largest]), label) for label in absent), None)


def fixed_confusions(pairs: Sequence[str], vocabulary: Vocabulary) -> list[Confusion]:
    """The ablation: one similar object each, from entries such as "bus:truck"."""
    confusions = []
    for pair in pairs:
        novel, similar = map(vocabulary.lexicon.label, pair.split(":"))
        if vocabulary.seen[novel] or not vocabulary.seen[similar]:
            raise SnocError(f"fdm.confusion.fixed has {pair!r}, which is not novel:seen.")
        confusions.append(Confusion(novel, {similar: 1}, "fixed"))
    return confusions


def save_confusions(confusions: Sequence[Confusion], names: Sequence[str], folder: Path) -> None:
    stored = [[c.novel, list(c.counts.items()), c.source] for c in confusions]
    FORMAT.write(folder / "confusions.json", {"confusions": stored})
    lines = ["| Novel object | Taken for | Cases | From |", "| --- | --- | --- | --- |"]
    for c in confusions:
        taken = ", ".join(f"{names[label]} {share:.0%}" for label, share in c.shares.items())
        lines.append(f"| {names[c.novel]} | {taken} | {sum(c.counts.values())} | {c.source} |")
    (folder / "table.md").write_text("\n".join(lines) + "\n", "utf-8")


def load_confusions(folder: Path) -> list[Confusion]:
    stored = FORMAT.read(folder / "confusions.json")["confusions"]
    return [Confusion(novel, dict(counts), source) for novel, counts, source in stored]
