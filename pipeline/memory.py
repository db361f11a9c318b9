"""Write each photo's objects into its key-value memory, with their proxy words."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.memory.prototypes import Prototypes
from snoc.memory.slots import Memory
from snoc.store.regions import load_region_features, load_regions


def main(params: Params) -> None:
    memory = Memory.build(
        load_regions(paths.DETECTIONS),
        load_region_features(paths.REGIONS),
        Prototypes.load(paths.PROTOTYPES),
        Dataset.load(paths.DATASET).vocabulary,
        params.memory,
    )
    memory.save(paths.MEMORY)


if __name__ == "__main__":
    run(main)
