"""The COCO caption metrics, each kept photo by photo so that any sample can be scored.

Shapes: N photos, R resamples.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test
from pycocoevalcap.cider.cider_scorer import CiderScorer
from pycocoevalcap.rouge.rouge import Rouge

from snoc.scoring.bootstrap import Draws, Sample
from snoc.scoring.meteor import Meteor, meteor
from snoc.scoring.params import Metric
from snoc.scoring.spice import Spice
from snoc.scoring.tokenizer import tokenise

Captions = Sequence[str]  # one a photo
References = Sequence[Sequence[str]]  # several a photo


class Tally(Protocol):
    def scores(self, sample: Sample) -> dict[str, Draws]: ...


def measure(
    metrics: Collection[Metric], references: References, systems: Sequence[Captions]
) -> list[dict[Metric, Tally]]:
    """Each system's tallies, from one start of the tokenizer and one of METEOR."""
    tallies: list[dict[Metric, Tally]] = [{} for _ in systems]
    if set(metrics) <= {"f1"}:
        return tallies
    spice = Spice.find() if "spice" in metrics else None  # may be missing: fail before the work
    sentences, *systems = tokenise(list(chain(*references)), *systems)
    remaining = iter(sentences)
    references = [list(islice(remaining, len(photo))) for photo in references]

    for tally, captions in zip(tallies, systems, strict=True):
        if "bleu" in metrics:
            tally["bleu"] = BleuTally(captions, references)
        if "rouge_l" in metrics:
            tally["rouge_l"] = MeanTally("rouge_l", _rouge_l(captions, references))
        if "cider" in metrics:
            tally["cider"] = CiderTally(captions, references)
        if spice:
            tally["spice"] = MeanTally("spice", spice.score(captions, references))
    if "meteor" in metrics:
        with Meteor(chain(sentences, *systems), workload=sum(map(len, systems))) as aligner:
            for tally, captions in zip(tallies, systems, strict=True):
                tally["meteor"] = MeteorTally(aligner.counts(captions, references))
    return [{name: tally[name] for name in metrics if name in tally} for tally in tallies]


class BleuTally:
    """Corpus BLEU against the closest reference length, with pycocoevalcap's smoothing."""

    def __init__(self, captions: Captions, references: References) -> None:
        self._counts = np.empty((len(captions), 10))
        for row, caption, sentences in zip(self._counts, captions, references, strict=True):
            cooked = cook_test(caption, cook_refs(sentences), eff="closest")
            row[:] = [cooked["testlen"], cooked["reflen"], *cooked["correct"], *cooked["guess"]]

    def scores(self, sample: Sample) -> dict[str, Draws]:
        totals = sample.total(self._counts[sample.rows])
        length, reference_length, correct, guessed = np.hsplit(totals, [1, 2, 6])
        precision = np.cumprod((correct + 1e-15) / (guessed + 1e-9), 1) ** (1 / np.arange(1, 5))
        brevity = np.exp(np.minimum(0, 1 - (reference_length + 1e-9) / (length + 1e-15)))
        bleu = brevity * precision  # (1 + R, 4)
        return {f"bleu_{n + 1}": sample.defined(bleu[:, n]) for n in range(4)}


@dataclass(frozen=True)
class MeteorTally:
    counts: NDArray[np.float64]  # (N, 23)

    def scores(self, sample: Sample) -> dict[str, Draws]:
        return {"meteor": sample.defined(meteor(sample.total(self.counts[sample.rows])))}


@dataclass(frozen=True)
class MeanTally:
    name: str
    values: NDArray[np.float64]  # (N,)

    def scores(self, sample: Sample) -> dict[str, Draws]:
        return {self.name: sample.mean(self.values[sample.rows])}


@dataclass(frozen=True)
class CiderTally:
    """Document frequencies come from the sample's photos, and stay fixed in its resamples."""

    captions: Captions
    references: References

    def scores(self, sample: Sample) -> dict[str, Draws]:
        # With one photo every n-gram is in all documents, and weighs nothing.
        if len(sample) < 2 or not any(any(self.references[row]) for row in sample.rows):
            return {"cider": sample.mean(np.full(len(sample), np.nan))}
        scorer = CiderScorer()
        for row in sample.rows:
            scorer += (self.captions[row], self.references[row])
        _, values = scorer.compute_score()
        return {"cider": sample.mean(values)}


def _rouge_l(captions: Captions, references: References) -> NDArray[np.float64]:
    pairs = zip(captions, references, strict=True)
    return np.array([Rouge().calc_score([caption], sentences) for caption, sentences in pairs])
