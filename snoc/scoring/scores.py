"""One system's scores on a set of photos, with intervals and a signature."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snoc.runtime.errors import SnocError
from snoc.runtime.installed import VERSION
from snoc.scoring import tokenizer
from snoc.scoring.bootstrap import Draws, Rows, Sample, interval, mean_of_defined, p_value, value
from snoc.scoring.f1 import ObjectTally
from snoc.scoring.metrics import References, Tally
from snoc.scoring.params import Metric, ScoreParams
from snoc.store.files import digest

Tree = dict[str, Any]  # nested; its leaves are draws of a score, or counts


@dataclass(frozen=True, eq=False)
class Scores:
    """What was measured on each of N photos. Scoring a part of them starts no Java."""

    params: ScoreParams
    protocol: str  # as the signature gives it
    ids: Sequence[str]
    references: References
    tallies: Mapping[Metric, Tally]
    novel: ObjectTally
    seen: ObjectTally
    repeats: NDArray[np.bool_]  # (N,) the caption names one object twice
    domains: Mapping[str, NDArray[np.bool_]]  # each (N,)
    rows: Rows  # the photos that count, by id, so that no file's order moves an interval

    def only(self, ids: Iterable[object]) -> "Scores":
        """The scores of the photos that are among `ids`, as if no other had been given."""
        wanted = set(map(str, ids))
        return replace(self, rows=self.rows[[self.ids[row] in wanted for row in self.rows]])

    def summary(self) -> Tree:
        """Scores times 100, for JSON. One that is undefined on these photos is None."""
        intervals = _scores_of(lambda draws: interval(100 * draws), self._draws)
        return {**_values(self._draws), "intervals": intervals, "signature": self.signature}

    def against(self, other: "Scores") -> Tree:
        """For each score, this system's lead over another, in a paired bootstrap test."""
        if self.signature != other.signature:
            raise SnocError(
                f"Scores of {self.signature} cannot be paired with those of {other.signature}. "
                "Score both on the same photos, in the same way."
            )
        return _scores_of(_compare, self._draws, other._draws)

    @cached_property
    def signature(self) -> str:
        """Scores are comparable when their signatures are equal."""
        split = [
            (self.ids[row], sorted(" ".join(text.split()) for text in self.references[row]))
            for row in self.rows
        ]
        positives = sorted(self.novel.positive[self.rows].T.tolist())
        fields = {
            "protocol": self.protocol,
            "photos": len(self.rows),
            "split": digest(split)[:8],
            "novel": f"{len(positives)}-{digest(positives)[:8]}",
            "tok": tokenizer.NAME,
            "resamples": self.params.resamples,
            "version": VERSION,
        }
        return "|".join(f"{name}:{field}" for name, field in fields.items())

    @cached_property
    def _draws(self) -> Tree:
        sample = Sample.draw(self.rows, self.params.resamples)
        tree = self._caption_scores(sample)
        tree["repeats"] = sample.mean(self.repeats[sample.rows])
        is_novel = self.novel.positive.sum(1) > 0
        tree["novel"] = self._caption_scores(sample.where(is_novel))
        tree["seen"] = self._caption_scores(sample.where(~is_novel))
        if "f1" in self.params.metrics:
            tree["f1"], tree["objects"] = self.novel.scores(sample)
            if self.seen.objects:
                tree["seen_f1"], tree["seen_objects"] = self.seen.scores(sample)
        if "meteor" in self.tallies and self.novel.objects:
            by_object = np.column_stack(list(self._meteor_of_each_object(sample)))
            tree["novel"]["meteor_by_object"] = mean_of_defined(by_object)
        if self.domains:
            tree["domains"] = {
                name: self._caption_scores(sample.where(mask))
                for name, mask in self.domains.items()
            }
        return tree

    def _caption_scores(self, sample: Sample) -> Tree:
        tree: Tree = {"photos": len(sample)}
        for tally in self.tallies.values():
            tree |= tally.scores(sample)
        return tree

    def _meteor_of_each_object(self, sample: Sample) -> Iterator[Draws]:
        """DCC, and the papers after it, report the mean of these as their METEOR."""
        for positive in self.novel.positive.T:
            yield self.tallies["meteor"].scores(sample.where(positive))["meteor"]


def _values(tree: Tree) -> Tree:
    def leaf(node: Draws | int) -> float | None:
        return node if isinstance(node, int) else value(100 * node)

    return {k: _values(node) if isinstance(node, dict) else leaf(node) for k, node in tree.items()}


def _scores_of(describe: Callable[..., object], *trees: Tree) -> Tree:
    """Describe each score that all the trees have, and leave the counts out."""
    described: Tree = {}
    for name, node in trees[0].items():
        if not isinstance(node, int) and all(name in tree for tree in trees):
            nodes = [tree[name] for tree in trees]
            is_branch = isinstance(node, dict)
            described[name] = _scores_of(describe, *nodes) if is_branch else describe(*nodes)
    return described


def _compare(own: Draws, other: Draws) -> Tree:
    lead = 100 * (own - other)
    return {
        "other": value(100 * other),
        "difference": value(lead),
        "interval": interval(lead),
        "p": p_value(lead),
    }
