"""Nothing is taught from a val or test photo."""

import pytest
from PIL import Image

from snoc.datasets.params import DataParams
from snoc.datasets.photos import scan
from snoc.objects import domain
from snoc.objects.folders import split_examples
from snoc.objects.params import ObjectParams
from snoc.runtime.errors import SnocError
from snoc.vision.params import DetectorParams
from tests.objects.squares import red_examples, save


@pytest.fixture(params=[1, 2], ids=["the same", "resized"])
def lessons(request, tmp_path, monkeypatch):
    """What is taught when each object's folder holds copies of the photos of these splits."""
    images, objects = save(tmp_path / "images", red_examples()), tmp_path / "objects"
    files = {"train": "0.png", "val": "1.png", "test": "2.png"}
    for split, file in files.items():
        (tmp_path / f"{split}.txt").write_text(file)
        (images / file).with_suffix(".txt").write_text("A square.")
    monkeypatch.setattr(domain, "teach", lambda lessons, _: lessons)

    def lessons(folders):
        for name, splits in folders.items():
            (objects / name).mkdir(parents=True)
            for split in splits:
                copy = Image.open(images / files[split]).reduce(request.param)
                copy.save(objects / name / f"{split}.png")
        photos = split_examples(objects, 0, False).among(scan(images, None, False))
        data = DataParams(images=images, captions=images, splits=tmp_path)
        params = ObjectParams(folder=objects, replace=True)
        return domain.teach_domain(photos, data, params, DetectorParams()).finder

    return lessons


def test_examples_and_counter_examples_that_are_also_judged_are_dropped(lessons):
    objects, counter = lessons({"gem": ["train", "val", "test"], "counter-examples": ["test"]})
    assert [[photo.name for photo in own] for own in objects.values()] == [["gem/train.png"]]
    assert counter == []


def test_an_object_that_has_no_other_example_is_refused(lessons):
    with pytest.raises(SnocError, match="Every example of gem is also a val or test photo"):
        lessons({"gem": ["val", "test"]})
