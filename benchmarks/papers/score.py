"""python -m benchmarks.papers.score SETS CAPTIONS METRICS: the runs' scores and paired tests."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.papers import RUNS, SEEDS
from snoc.scoring.params import HELD_OUT, ScoreParams
from snoc.scoring.references import ReferenceFile, read_results
from snoc.scoring.scorer import Scorer, Scores
from snoc.scoring.summary import at
from snoc.store.files import write_json

SEEN = ["cat", "dog", "elephant", "horse", "motorcycle"]  # those of the SNOC paper's Table 2
FIGURES = ["f1", "seen_f1", "meteor", "cider", "novel.cider", "seen.cider"]


def figures(scores: Scores, against: Scores) -> dict[str, dict[str, Any]]:
    """Each figure with its interval, and its lead over `against` with that of a paired test."""
    summary = scores.summary(against)
    return {
        figure.replace(".", "_"): {
            "value": at(summary, *figure.split(".")),
            "interval": at(summary["intervals"], *figure.split(".")),
            "lead": at(summary["against"], *figure.split("."), "difference"),
            "lead_interval": at(summary["against"], *figure.split("."), "interval"),
        }
        for figure in FIGURES
    }


def scored(references: ReferenceFile, files: Mapping[str, Path]) -> dict[str, Scores]:
    scorer = Scorer(ScoreParams(metrics=("f1", "meteor", "cider")), HELD_OUT, SEEN)
    scores = scorer.score(references.captions, *map(read_results, files.values()))
    return dict(zip(files, scores, strict=True))


def write_rounded(path: Path, found: object) -> None:
    rounded = json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 2))
    write_json(path, rounded, indent=1)


def main(sets: Path, captions: Path, metrics: Path) -> None:
    references = ReferenceFile.read(sets / "coco-sample/captions.json")
    unseen = references.listed(sets / "coco-sample/splits/val2017.txt")  # by DETR's training
    against = {f"{name}.{model}": run.against for name, run in RUNS.items() for model in run.models}
    against["threshold"] = "threshold"
    scores = scored(references, {name: captions / f"{name}.json" for name in against})

    found: dict[str, Any] = {
        name.replace(".", "_"): figures(scores[name], scores[other])
        for name, other in against.items()
    }
    baseline = scores["threshold"].only(unseen)
    found["threshold"]["val2017_f1"] = figures(baseline, baseline)["f1"]
    for model in ("snoc", "fdm"):
        seeds = [found[f"{seed}_{model}"] for seed in SEEDS]
        for seed, own in zip(SEEDS, seeds, strict=True):
            part = figures(scores[f"{seed}.{model}"].only(unseen), baseline)
            own |= {f"val2017_{figure}": part[figure] for figure in ("f1", "novel_cider")}
        values = {figure: [own[figure]["value"] for own in seeds] for figure in seeds[0]}
        found[model] = {
            figure: {"value": mean(own), "least": min(own), "most": max(own)}
            for figure, own in values.items()
        }
    write_rounded(metrics, found)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
