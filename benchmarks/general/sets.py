"""The sets of photos, and the figures that each gives of its captions."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from benchmarks.general.chair import chair
from snoc.language.inflection import plural
from snoc.language.lexicon import Lexicon, normalise
from snoc.scoring.params import HELD_OUT, ScoreParams
from snoc.scoring.references import ReferenceFile
from snoc.scoring.scorer import Scorer
from snoc.store.files import read_lines

Captions = Mapping[str, str]  # by the name of the photo's file
Figures = dict[str, float]

TUNING_PHOTOS_OF_VAL = 150


class PhotoSet(Protocol):
    name: str
    folder: Path
    tuning: Sequence[str]  # the files that settings are chosen on
    reported: Mapping[str, Sequence[str]]  # the whole, then any part that is shown beside it

    def figures(self, captions: Captions) -> Figures:
        """The first is the one that a prompt is chosen by."""


class Things:
    name = "things"

    def __init__(self, shared: Path) -> None:
        self.folder = shared / "things" / "images"
        self._names = json.loads((shared / "things" / "names.json").read_bytes())
        self.tuning, self.reported = _halves(sorted(self._names))

    def figures(self, captions: Captions) -> Figures:
        named = [names_any(text, self._names[file]) for file, text in captions.items()]
        return {"Named, %": 100 * sum(named) / len(named)}


class Nocaps:
    name = "nocaps"

    def __init__(self, shared: Path) -> None:
        self.folder = shared / "nocaps-sample" / "images"
        self._references = _references(shared / "nocaps-sample" / "captions.json")
        self.tuning, self.reported = _halves(sorted(self._references))

    def figures(self, captions: Captions) -> Figures:
        scorer = Scorer(ScoreParams(metrics=("cider",), resamples=0))
        [scores] = scorer.score({file: self._references[file] for file in captions}, captions)
        return {"CIDEr": scores.summary()["cider"]}


class Coco:
    name = "coco"

    def __init__(self, shared: Path) -> None:
        sample = shared / "coco-sample"
        self.folder, self.references = sample / "images", _references(sample / "captions.json")
        instances = json.loads((sample / "instances.json").read_bytes())
        files = {image["id"]: image["file_name"] for image in instances["images"]}
        self.train, val, test = (
            [files[int(id)] for id in read_lines(sample / "splits" / f"{split}.txt")]
            for split in ("train", "val", "test")
        )
        self.tuning, self.reported = val[:TUNING_PHOTOS_OF_VAL], {"test": test}
        self._classes = {category["id"]: category["name"] for category in instances["categories"]}
        self._boxed = defaultdict(set)
        for box in instances["annotations"]:
            self._boxed[files[box["image_id"]]].add(self._classes[box["category_id"]])

    def figures(self, captions: Captions) -> Figures:
        params = ScoreParams(metrics=("f1", "cider"), resamples=0)
        scorer = Scorer(params, HELD_OUT, classes=Lexicon.of(self._classes.values()))
        [scores] = scorer.score({file: self.references[file] for file in captions}, captions)
        summary = scores.summary()
        return {
            "F1": summary["f1"],
            "CIDEr, novel": summary["novel"]["cider"],
            "CIDEr, seen": summary["seen"]["cider"],
            **chair(captions, self._boxed),
        }


def parts_of(photos: PhotoSet, tuning: bool) -> Mapping[str, Sequence[str]]:
    return {"tuning": photos.tuning} if tuning else photos.reported


def names_any(caption: str, names: Sequence[str]) -> bool:
    """Whether one of the names, or its plural, stands in the caption as whole words."""
    forms = [form for name in names for form in (name, plural(name))]
    return any(f" {normalise(form)} " in f" {normalise(caption)} " for form in forms)


def _halves(files: Sequence[str]) -> tuple[Sequence[str], dict[str, Sequence[str]]]:
    return files[::2], {"all": files, "not tuned on": files[1::2]}


def _references(path: Path) -> dict[str, Sequence[str]]:
    return {record.file: record.captions for record in ReferenceFile.read(path).records}
