"""Train a plain captioner that knows seen words only, to see what it gets wrong."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.memory.scenes import Scenes
from snoc.training.corpus import Corpus
from snoc.training.trainer import train


def main(params: Params) -> None:
    scenes = Scenes.open(paths.FEATURES, paths.REGIONS, paths.DETECTIONS, memory=None)
    corpus = Corpus.of(Dataset.load(paths.DATASET), scenes, hide_novel=False)
    model = params.model.model_copy(update={"cell": "lrcn"})
    brief = params.train.model_copy(update={"epochs": params.fdm.base_epochs})
    network, _ = train(corpus, model, brief, params.seed)
    network.save(paths.NETWORKS / "base")


if __name__ == "__main__":
    run(main)
