"""The causes and the baselines of one run, as arrays for the page and as counts for a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from snoc.report.baseline import AREAS, SCORES, Evidence, baseline
from snoc.report.causes import DETECTED, Outcome, Outcomes, outcomes
from snoc.report.params import ReportParams
from snoc.report.run import JudgedSplit, Mask, Run
from snoc.report.true_boxes import true_areas
from snoc.store.files import Format

FORMAT = Format("cause table", 1)


@dataclass(frozen=True)
class Analysis:
    run: Run
    test: JudgedSplit
    outcomes: dict[str, Outcomes]  # by model
    baselines: dict[str, dict[str, Any]]  # "detector" and "true_boxes", where they can be had
    shown: Mask | None  # (N, C) by the true boxes

    @classmethod
    def of(cls, run: Run, params: ReportParams) -> Self:
        val, test = JudgedSplit(run, "val"), JudgedSplit(run, "test")
        baselines, shown, resamples = {}, None, run.score.resamples
        if val.positive.any() and test.positive.any():
            detected = Evidence(val, val.confidence), Evidence(test, test.confidence)
            baselines["detector"] = baseline(*detected, SCORES, resamples)
            if params.true_boxes:
                on_val, on_test = _true_evidence(run, params.true_boxes, val, test)
                baselines["true_boxes"] = baseline(on_val, on_test, AREAS, resamples)
                shown = on_test.strength > 0
        return cls(run, test, {m.name: outcomes(m, test) for m in run.models}, baselines, shown)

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
            "baselines": self.baselines,
            "ceilings": self.baselines,  # their key in 0.1.0
        }
        FORMAT.write(path, content, indent=1)


def _true_evidence(run: Run, path: Path, val: JudgedSplit, test: JudgedSplit) -> list[Evidence]:
    files = [photo.name for photo in val.photos + test.photos]
    areas = true_areas(path, files, run.dataset.held_out, run.dataset.vocabulary.lexicon)
    return [Evidence(val, areas[: len(val.ids)]), Evidence(test, areas[len(val.ids) :])]
