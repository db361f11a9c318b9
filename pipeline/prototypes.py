"""Average each seen class's region features into a prototype."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.memory.prototypes import Prototypes
from snoc.store.regions import load_region_features, load_regions


def main(params: Params) -> None:
    dataset = Dataset.load(paths.DATASET)
    train = load_regions(paths.DETECTIONS).take(dataset.splits["train"].rows)
    features = load_region_features(paths.REGIONS)
    prototypes = Prototypes.build(train, features, dataset.vocabulary.seen, params.prototypes)
    prototypes.save(paths.PROTOTYPES)


if __name__ == "__main__":
    run(main)
