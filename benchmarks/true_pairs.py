"""python benchmarks/true_pairs.py, in a finished workspace: do FDM's pairs lack true sentences?

Three small models are scored on the test photos of novel objects. One trains on no pairs, one on
the made-up pairs, and one on the val photos of novel objects with their real captions. That one is
not zero-shot, and shows only what true sentences would be worth.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.stage import paths
from snoc.datasets.dataset import Dataset, Sentence
from snoc.decoding.captions import decode
from snoc.fdm.pairs import augmented, load_pairs
from snoc.memory.scenes import Scenes
from snoc.scoring.params import ScoreParams
from snoc.scoring.references import ReferenceFile
from snoc.scoring.scorer import Scorer
from snoc.training.corpus import Corpus
from snoc.training.trainer import train
from snoc.workspace.params import load_params

WIDTH, EPOCHS = 128, 4


def novel_photos(dataset: Dataset, split: str) -> Mapping[int, Sequence[str]]:
    """The references of each row, if they name a held-out object."""
    references = ReferenceFile.read(paths.REFERENCES / f"{split}.json").captions
    texts = {str(id): own for id, own in references.items()}
    named, (rows, ids) = dataset.vocabulary.lexicon.named, dataset.splits[split]
    return {
        row: texts[str(id)]
        for row, id in zip(rows, ids, strict=True)
        if any({*named(text)} & {*dataset.held_out} for text in texts[str(id)])
    }


def with_real_captions(corpus: Corpus, scenes: Scenes, dataset: Dataset) -> Corpus:
    photos, tokenise = novel_photos(dataset, "val"), corpus.vocabulary.lexicon.tokenise
    numbered = enumerate(photos.values(), start=len(corpus.scenes))
    real = [Sentence(row, tokenise(text)) for row, texts in numbered for text in texts]
    return corpus._replace(
        scenes=corpus.scenes + scenes.take([*photos]),
        vocabulary=corpus.vocabulary.extended(dataset.held_out),
        sentences=[*corpus.sentences, *real],
    )


def main() -> None:
    params, dataset = load_params(Path("params.yaml")), Dataset.load(paths.DATASET)
    scenes = Scenes.open(paths.FEATURES, paths.REGIONS, paths.DETECTIONS, paths.MEMORY)
    plain = Corpus.of(dataset, scenes, params.train.hide_novel)
    pairs = load_pairs(paths.PAIRS / "pairs.json")
    corpora = {
        "no pairs": plain,
        "made-up pairs": augmented(plain, pairs, params.fdm.global_mix),
        "real captions": with_real_captions(plain, scenes, dataset),
    }
    model = params.model.model_copy(update={"width": WIDTH})
    training = params.train.model_copy(update={"epochs": EPOCHS})
    test, results = novel_photos(dataset, "test"), []
    for corpus in corpora.values():
        network, _ = train(corpus, model, training, params.seed)
        captions = decode(network, scenes.take([*test]), params.decode)
        results.append({row: caption.text for row, caption in zip(test, captions, strict=True)})
    scored = Scorer(ScoreParams(metrics=("cider",))).score(test, *results)
    for (name, corpus), scores in zip(corpora.items(), scored, strict=True):
        added = len(corpus.sentences) - len(plain.sentences)
        print(f"{name}, {added} more sentences: {scores.against(scored[0])['cider']}")


if __name__ == "__main__":
    main()
