"""Find the seen objects that the plain captioner names in each novel one's place."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.decoding.captions import decode
from snoc.decoding.params import DecodeParams
from snoc.fdm.confusion import (
    count_confusions,
    fixed_confusions,
    likeliest,
    save_confusions,
    showing_novel,
)
from snoc.memory.prototypes import Prototypes
from snoc.memory.scenes import Scenes
from snoc.models.network import Network


def main(params: Params) -> None:
    dataset, settings = Dataset.load(paths.DATASET), params.fdm.confusion
    vocabulary = dataset.vocabulary
    if settings.fixed:
        confusions = fixed_confusions(settings.fixed, vocabulary)
    else:
        photos = Scenes.open(paths.FEATURES, paths.REGIONS, paths.DETECTIONS, memory=None)
        candidates = dataset.splits["val"].rows + dataset.donors
        scenes = photos.take(candidates)
        scenes = scenes.take(showing_novel(scenes.regions, vocabulary.novel, settings.min_score))
        plainly = DecodeParams(beam=3, constrain=False, half_precision=False)
        captions = decode(Network.load(paths.NETWORKS / "base"), scenes, plainly)
        prototypes = Prototypes.load(paths.PROTOTYPES)
        counted = count_confusions(
            [c.text for c in captions], scenes, prototypes, vocabulary, settings
        )
        sizes = photos.regions.take(dataset.splits["train"].rows + candidates)
        confusions = [likeliest(confusion, sizes, settings) for confusion in counted]
    save_confusions(confusions, vocabulary.lexicon.names, paths.CONFUSIONS)


if __name__ == "__main__":
    run(main)
