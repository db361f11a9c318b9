"""python -m benchmarks.papers.run SETS WORKSPACE CAPTIONS: train each run, and keep its captions.

Runs that the workspace already has are not repeated.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import dvc.api
import numpy as np

from benchmarks.papers import RUNS
from pipeline.stage import paths
from snoc.datasets.dataset import Dataset
from snoc.report.analysis import FORMAT
from snoc.runtime.device import allowed_cores
from snoc.scoring.params import HELD_OUT
from snoc.store.regions import load_regions

STAGES = {"snoc": "caption", "fdm": "caption_fdm"}


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def commit_baseline(sample: Path, *options: str) -> None:
    """Makes the current folder a workspace with the default settings, and runs it."""
    inputs = [f"--{part}={sample / part}" for part in ("images", "splits", "donors")]
    inputs += [f"--captions={sample / 'captions.json'}", f"--novel={','.join(HELD_OUT)}"]
    # Without -P, a workspace's own copy of snoc would run, and find nothing to update.
    call(sys.executable, "-P", "-m", "snoc", "init", ".", *inputs, *options)
    call("git", "config", "user.name", "snoc")
    call("git", "config", "user.email", "snoc@localhost")
    call("dvc", "repro")
    call("git", "add", "--all")
    if subprocess.call(["git", "diff", "--cached", "--quiet"]):
        call("git", "commit", "--quiet", "--message=Baseline")


def thresholded() -> list[dict[str, object]]:
    """The report's baseline as captions: the held-out objects that the detector is sure of."""
    threshold = FORMAT.read(paths.REPORT / "causes.json")["baselines"]["detector"]["threshold"]
    dataset = Dataset.load(paths.DATASET)
    rows, ids = dataset.splits["test"]
    regions, names = load_regions(paths.DETECTIONS).take(rows), dataset.vocabulary.lexicon.names
    results = []
    for id, labels, scores in zip(ids, regions.labels, regions.scores, strict=True):
        found = np.intersect1d(labels[scores >= np.float32(threshold)], dataset.held_out)
        caption = " and ".join(names[label] for label in found) or "nothing"
        results.append({"image_id": id, "caption": caption})
    return results


def main(sets: Path, workspace: Path, captions: Path) -> None:
    for folder in (workspace, captions):
        folder.mkdir(parents=True, exist_ok=True)
    os.chdir(workspace)
    commit_baseline(sets / "coco-sample")
    (captions / "threshold.json").write_text(json.dumps(thresholded()))

    done = subprocess.check_output(["dvc", "exp", "list", "--name-only"], text=True).split()
    for name in (name for name in RUNS if name not in done):
        changes = [f"--set-param={change}" for change in RUNS[name].changes]
        stages = [STAGES[model] for model in RUNS[name].models]
        call("dvc", "exp", "run", "--queue", f"--name={name}", *changes, *stages)
    os.environ["OMP_NUM_THREADS"] = "1"
    call("dvc", "exp", "run", "--run-all", f"--jobs={allowed_cores()}")
    for name, run in RUNS.items():
        for model in run.models:
            written = dvc.api.read(str(paths.CAPTIONS / f"{model}.json"), rev=name)
            (captions / f"{name}.{model}.json").write_text(written)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("sets", "workspace", "captions"):
        parser.add_argument(argument, type=lambda text: Path(text).resolve())
    main(**vars(parser.parse_args()))
