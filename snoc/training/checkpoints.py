"""Where an unfinished training keeps its last finished epoch."""

from pathlib import Path

from snoc.models.network import Network
from snoc.store.cache import cache_dir
from snoc.store.files import digest, file_sha256
from snoc.store.tensors import checksum
from snoc.training.corpus import Corpus


def checkpoint_of(network: Network, corpus: Corpus, settings: object) -> Path:
    """Named after all that decides the result, so that only the same run resumes from it."""
    scenes = corpus.scenes
    arrays = [
        *(scenes.bank.photos, scenes.bank.regions, *scenes.regions, *scenes.memory),
        *(scenes.sources, scenes.mix),
        *(value.cpu().numpy() for value in network.cell.trained_weights().values()),
    ]
    inputs = checksum({str(index): array for index, array in enumerate(arrays)})
    code = [file_sha256(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    described = [
        network.cell.params.model_dump(mode="json"),
        network.vocabulary.to_json(),
        settings,
    ]
    name = digest([inputs, corpus.sentences, code, described, network.device.type])
    return cache_dir() / "checkpoints" / name / "epoch.pt"
