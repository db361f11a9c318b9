"""One trained model's scores on the test split, from its stores and from `fast` features.

Run it in a finished workspace whose precision is `exact`. With a number as its argument, it takes
the photos that benchmarks.extraction takes for that --count.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.extraction import stages
from benchmarks.extraction.agreement import Extracted, agreement
from benchmarks.extraction.timing import spread
from snoc.captioner.model import Model
from snoc.datasets.dataset import Dataset
from snoc.datasets.photos import load_photos
from snoc.decoding.captions import decode
from snoc.scene.regions import FeatureBank, Regions
from snoc.scoring.params import ScoreParams
from snoc.scoring.references import ReferenceFile
from snoc.scoring.scorer import Scorer

DATA = Path("data")


def main() -> None:
    model, dataset = Model.load(DATA / "models" / "snoc"), Dataset.load(DATA / "dataset.json")
    rows, ids = dataset.splits["test"]
    if sys.argv[1:]:
        rows, ids = (spread(values, int(sys.argv[1]))[1:] for values in (rows, ids))
    photos, (regions, bank) = load_photos(DATA / "photos.json"), Extracted.read(DATA)
    regions = regions.take(rows)
    exact = Extracted(
        Regions.of(*regions[1:]), FeatureBank(bank.photos[rows], bank.regions[regions.ids.ravel()])
    )
    with tempfile.TemporaryDirectory() as folder:
        stages.load("fast")([photos[row] for row in rows], Path(folder))
        fast = Extracted.read(Path(folder))
    print(agreement(exact, fast))

    results = []
    for regions, bank in exact, fast:
        captions = decode(model.network, model.scenes(bank, regions), model.settings.decode)
        results.append({str(id): c.text for id, c in zip(ids, captions, strict=True)})
    lexicon = dataset.vocabulary.lexicon
    novel = [lexicon.names[label] for label in dataset.held_out]
    scorer = Scorer(ScoreParams(metrics=("f1", "cider")), novel, classes=lexicon)
    references = ReferenceFile.read(DATA / "references" / "test.json").captions
    old, new = scorer.score(references, *results)
    for metric in "f1", "cider":
        low, high = old.summary()["intervals"][metric]
        paired = new.against(old)[metric]
        least, most = paired["interval"]
        print(
            f"{metric}: exact {paired['other']:.1f} ({low:.1f} to {high:.1f}), fast "
            f"{new.summary()[metric]:.1f}, difference {least:+.1f} to {most:+.1f}"
        )


if __name__ == "__main__":
    main()
