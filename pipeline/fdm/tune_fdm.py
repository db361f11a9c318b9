"""Fine-tune the augmented captioner on a metric or, with no such epochs, pass it on as it is."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from pipeline.tune import tune
from snoc.datasets.dataset import Dataset
from snoc.fdm.pairs import augmented, load_pairs
from snoc.memory.scenes import Scenes
from snoc.training.corpus import Corpus


def main(params: Params) -> None:
    scenes = Scenes.open(paths.FEATURES, paths.REGIONS, paths.DETECTIONS, paths.MEMORY)
    corpus = Corpus.of(Dataset.load(paths.DATASET), scenes, params.train.hide_novel)
    corpus = augmented(corpus, load_pairs(paths.PAIRS / "pairs.json"), params.fdm.global_mix)
    tune("fdm", corpus, params)


if __name__ == "__main__":
    run(main)
