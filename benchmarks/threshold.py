"""Write the report's baseline as results, so that `snoc score` can take a subset or a paired test.

Each test photo's "caption" lists the held-out objects that the detector finds in it, at the
threshold that the report chose on val. Run it from a finished workspace:

python benchmarks/threshold.py > threshold.json
"""

import json

import numpy as np

from pipeline.stage import paths
from snoc.datasets.dataset import Dataset
from snoc.report.analysis import FORMAT
from snoc.store.regions import load_regions


def main() -> None:
    threshold = FORMAT.read(paths.REPORT / "causes.json")["baselines"]["detector"]["threshold"]
    dataset = Dataset.load(paths.DATASET)
    rows, ids = dataset.splits["test"]
    regions, names = load_regions(paths.DETECTIONS).take(rows), dataset.vocabulary.lexicon.names
    results = []
    for id, labels, scores in zip(ids, regions.labels, regions.scores, strict=True):
        found = np.intersect1d(labels[scores >= np.float32(threshold)], dataset.held_out)
        caption = " and ".join(names[label] for label in found) or "nothing"
        results.append({"image_id": id, "caption": caption})
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
