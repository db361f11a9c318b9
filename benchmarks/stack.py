"""python -m benchmarks.stack SETS WORKSPACE METRICS: the papers' own kinds of network.

That is VGG-16's fc7, and a Faster R-CNN that the workspace trains. The train split shows few of the
held-out objects, so the donors get DETR's boxes, each marked as model-labelled.
"""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.papers.run import commit_baseline, thresholded
from benchmarks.papers.score import figures, scored, write_rounded
from pipeline.stage import paths
from snoc.datasets.dataset import Dataset
from snoc.datasets.photos import load_photos, scan
from snoc.detection.boxed import average_precision, read_boxed
from snoc.extraction.cached import CachedDetector, Job
from snoc.scoring.references import ReferenceFile
from snoc.store.files import read_lines, write_json
from snoc.vision.detectors import make_detector
from snoc.vision.params import DetectorParams
from snoc.workspace.params import load_params

MIN_SCORE = 0.85  # of a donor's box
MODELS = "snoc", "fdm"


def with_donors(sample: Path) -> dict[str, list[dict[str, object]]]:
    coco = json.loads((sample / "instances.json").read_bytes())
    ids = {category["name"]: category["id"] for category in coco["categories"]}
    detr = CachedDetector(make_detector(DetectorParams(top=100)))
    detr.fill(map(Job, donors := scan(sample / "donors", None, skip_unreadable=False)))
    for donor in donors:
        name, size = f"donors/{donor.name}", (donor.width, donor.height)
        coco["images"].append({"id": name, "file_name": name})
        for box, score, label, _ in zip(*detr.detections(donor), strict=True):
            if score >= MIN_SCORE:
                bbox = [*box[:2] * size, *(box[2:] - box[:2]) * size]
                what = {"category_id": ids[detr.classes[label]], "model_labelled": "DETR"}
                coco["annotations"].append({"image_id": name, "bbox": bbox} | what)
    return coco


def precision_on(ids: list[str]) -> Mapping[str, float]:
    """The detector's AP on the test photos among them."""
    params, photos = load_params(Path("params.yaml")), load_photos(paths.PHOTOS)
    test = zip(*Dataset.load(paths.DATASET).splits["test"], strict=True)
    hashes = {photos[row].sha256 for row, id in test if str(id) in ids}
    boxed = read_boxed(params.boxes.file, photos, hashes, skip=False)[2]
    detector = CachedDetector(make_detector(params.detector.model_copy(update={"top": 100})))
    detector.fill(Job(each.photo) for each in boxed)
    return average_precision(boxed, (detector.detections(each.photo) for each in boxed))


def row(sample: Path) -> dict[str, Any]:
    """The workspace's scores, with their leads over a threshold on its detector."""
    references = ReferenceFile.read(sample / "captions.json")
    unseen = references.listed(sample / "splits/val2017.txt")
    write_json(baseline := paths.DATA / "threshold.json", thresholded())
    files = {"threshold": baseline} | {name: paths.CAPTIONS / f"{name}.json" for name in MODELS}
    scores, found = scored(references, files), {}
    for name, own in scores.items():
        part = figures(own.only(unseen), scores["threshold"].only(unseen))
        found[name] = figures(own, scores["threshold"]) | {f"val2017_{k}": part[k] for k in part}
    for name in MODELS:
        found[name]["val_f1"] = json.loads(paths.METRICS.read_bytes())[name]["val"]["f1"]
    return found


def main(sets: Path, workspace: Path, metrics: Path) -> None:
    sample = sets / "coco-sample"
    write_json(boxes := workspace / "boxes.json", with_donors(sample))
    os.chdir(workspace)
    commit_baseline(sample, "--preset=vgg-detr", f"--boxes={boxes}")
    found = row(sample) | json.loads(paths.PRECISION.read_bytes())
    found["detector"]["val2017"] = precision_on(read_lines(sample / "splits/val2017.txt"))
    write_rounded(metrics, found)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*(Path(text).resolve() for text in sys.argv[1:]))
