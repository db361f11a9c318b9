"""The causes and the ceilings of one run, as arrays for the page and as counts for a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from snoc.report.causes import DETECTED, Outcome, Outcomes, outcomes
from snoc.report.ceiling import best_threshold, ceiling, found_at
from snoc.report.params import ReportParams
from snoc.report.run import JudgedSplit, Mask, Run
from snoc.report.true_boxes import shown_objects
from snoc.store.files import Format

FORMAT = Format("cause table", 1)


@dataclass(frozen=True)
class Analysis:
    run: Run
    test: JudgedSplit
    outcomes: dict[str, Outcomes]  # by model
    ceilings: dict[str, dict[str, Any]]  # "detector" and "true_boxes", where they can be had
    shown: Mask | None  # (N, C) by the true boxes

    @classmethod
    def of(cls, run: Run, params: ReportParams) -> Self:
        test, dataset, resamples = JudgedSplit(run, "test"), run.dataset, run.score.resamples
        ceilings, shown = {}, None
        if test.positive.any():
            if (threshold := best_threshold(JudgedSplit(run, "val"))) is not None:
                found = found_at(test, threshold)
                ceilings["detector"] = {"threshold": threshold} | ceiling(test, found, resamples)
            if params.true_boxes:
                files, lexicon = [photo.name for photo in test.photos], dataset.vocabulary.lexicon
                shown = shown_objects(params.true_boxes, files, dataset.held_out, lexicon)
                ceilings["true_boxes"] = ceiling(test, shown, resamples)
        return cls(run, test, {m.name: outcomes(m, test) for m in run.models}, ceilings, shown)

    def counts(self, model: str) -> dict[str, Any]:
        """How often each outcome occurs, over all objects and for each."""
        masks = self.outcomes[model]
        each = {outcome: mask.sum(0).tolist() for outcome, mask in masks.items()}
        counts: dict[str, Any] = {"total": {outcome: sum(each[outcome]) for outcome in each}}
        if self.shown is not None:
            counts["false_mentions_with_a_true_box"] = int(self.shown[masks[Outcome.FALSE]].sum())
        counts["objects"] = {
            name: {outcome: each[outcome][column] for outcome in each}
            for column, name in enumerate(self.run.objects)
        }
        return counts

    def save(self, path: Path) -> None:
        content = {
            "protocol": self.run.score.protocol,
            "detected_from": DETECTED,
            "causes": {model: self.counts(model) for model in self.outcomes},
            "ceilings": self.ceilings,
        }
        FORMAT.write(path, content, indent=1)
