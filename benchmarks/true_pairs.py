"""python benchmarks/true_pairs.py SEED RESULTS: what would FDM's pairs be worth if they were true?

Run it in a finished workspace. In place of the made-up pairs, the model trains on the val photos of
novel objects with their real captions. It is therefore not zero-shot. Its captions of the test
split go into the file RESULTS, for `snoc score`.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.stage import paths
from snoc.datasets.dataset import Dataset, Sentence
from snoc.decoding.captions import decode
from snoc.decoding.results import save_captions
from snoc.memory.scenes import Scenes
from snoc.runtime.console import reporting
from snoc.scoring.references import ReferenceFile
from snoc.training.corpus import Corpus
from snoc.training.trainer import train
from snoc.workspace.params import load_params


def novel_val_photos(dataset: Dataset) -> Mapping[int, Sequence[str]]:
    """The references of each row, if they name a held-out object."""
    references = ReferenceFile.read(paths.REFERENCES / "val.json").captions
    texts = {str(id): own for id, own in references.items()}
    named, (rows, ids) = dataset.vocabulary.lexicon.named, dataset.splits["val"]
    return {
        row: texts[str(id)]
        for row, id in zip(rows, ids, strict=True)
        if any({*named(text)} & {*dataset.held_out} for text in texts[str(id)])
    }


def with_real_captions(corpus: Corpus, scenes: Scenes, dataset: Dataset) -> Corpus:
    photos, tokenise = novel_val_photos(dataset), corpus.vocabulary.lexicon.tokenise
    numbered = enumerate(photos.values(), start=len(corpus.scenes))
    real = [Sentence(row, tokenise(text)) for row, texts in numbered for text in texts]
    return corpus._replace(
        scenes=corpus.scenes + scenes.take([*photos]),
        vocabulary=corpus.vocabulary.extended(dataset.held_out),
        sentences=[*corpus.sentences, *real],
    )


def main(seed: int, results: Path) -> None:
    params, dataset = load_params(Path("params.yaml")), Dataset.load(paths.DATASET)
    scenes = Scenes.open(paths.FEATURES, paths.REGIONS, paths.DETECTIONS, paths.MEMORY)
    plain = Corpus.of(dataset, scenes, params.train.hide_novel)
    corpus = with_real_captions(plain, scenes, dataset)
    print(f"{len(corpus.sentences) - len(plain.sentences)} real captions are added.")
    model = params.model.model_copy(update={"cell": params.fdm.cell})
    network, _ = train(corpus, model, params.train, seed)
    rows, ids = dataset.splits["test"]
    save_captions(ids, decode(network, scenes.take(rows), params.decode), results)


if __name__ == "__main__":
    with reporting():
        main(int(sys.argv[1]), Path(sys.argv[2])) if len(sys.argv) == 3 else sys.exit(__doc__)
