"""Train a captioner on the real sentences and the augmented pairs."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.fdm.pairs import augmented, load_pairs
from snoc.memory.scenes import Scenes
from snoc.training.corpus import Corpus
from snoc.training.trainer import save_curve, train


def main(params: Params) -> None:
    scenes = Scenes.open(paths.FEATURES, paths.REGIONS, paths.DETECTIONS, paths.MEMORY)
    corpus = Corpus.of(Dataset.load(paths.DATASET), scenes, params.train.hide_novel)
    corpus = augmented(corpus, load_pairs(paths.PAIRS / "pairs.json"), params.fdm.global_mix)
    model = params.model.model_copy(update={"cell": params.fdm.cell})
    network, curve = train(corpus, model, params.train, params.seed)
    network.save(paths.NETWORKS / "fdm")
    save_curve(curve, paths.CURVES / "fdm.csv")


if __name__ == "__main__":
    run(main)
