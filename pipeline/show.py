"""Not a stage: print a few test captions that name held-out objects. `make run` ends with this."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.runtime.errors import printable
from snoc.scoring.references import ReferenceFile
from snoc.scoring.results import read_results

PER_OBJECT = 3


def main(params: Params) -> None:
    dataset = Dataset.load(paths.DATASET)
    lexicon = dataset.vocabulary.lexicon
    photos = ReferenceFile.read(paths.REFERENCES / "test.json").records
    captions = read_results(paths.CAPTIONS / "snoc.json")
    for label in dataset.held_out:
        print(f'\nNo training sentence has the word "{lexicon.names[label]}". Test captions:')
        naming = [photo for photo in photos if label in lexicon.named(captions[str(photo.id)])]
        for photo in naming[:PER_OBJECT]:
            print(printable(f"  {params.data.images}/{photo.file}: {captions[str(photo.id)]}"))
    if params.source.draw:
        print("\nThese are drawings, so the scores show that the pipeline works and nothing more.")


if __name__ == "__main__":
    run(main)
