"""Find the cause of each miss on the test split, and write the page that explains the scores."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.dataset import Dataset
from snoc.datasets.photos import load_photos
from snoc.decoding.results import load_captions
from snoc.memory.slots import Memory
from snoc.report.analysis import Analysis
from snoc.report.page import write_page
from snoc.report.run import Augmentation, Model, Run, read_json
from snoc.scoring.references import ReferenceFile
from snoc.store.regions import load_regions


def main(params: Params) -> None:
    with_fdm, scores = params.fdm.enabled, read_json(paths.SCORES)
    cells = {"snoc": params.model.cell} | ({"fdm": params.fdm.cell} if with_fdm else {})
    finished = Run(
        dataset=Dataset.load(paths.DATASET),
        photos=load_photos(paths.PHOTOS),
        regions=load_regions(paths.DETECTIONS),
        memory=Memory.load(paths.MEMORY),
        references={
            split: ReferenceFile.read(paths.REFERENCES / f"{split}.json").captions
            for split in ("val", "test")
        },
        models=[
            Model(name, cell, load_captions(paths.CAPTIONS / f"{name}.json"), scores[name]["test"])
            for name, cell in cells.items()
        ],
        score=params.score,
        augmentation=Augmentation.load(paths.CONFUSIONS, paths.PAIRS) if with_fdm else None,
        drawn=bool(params.source.draw),
    )
    analysis = Analysis.of(finished, params.report)
    analysis.save(paths.REPORT / "causes.json")
    write_page(analysis, paths.REPORT / "index.html")


if __name__ == "__main__":
    run(main)
