import json

import pytest

from snoc.datasets.dataset import Dataset
from snoc.datasets.params import DataParams
from snoc.datasets.photos import Photo
from snoc.datasets.prepare import prepare
from snoc.language.lexicon import Lexicon
from snoc.language.naming import naming
from snoc.runtime.errors import SnocError

LEXICON = Lexicon.of(["dog", "hot dog", "couch", "tennis racket"])
CAPTIONS = {
    "a.jpg": ["a dog", "a dog on a sofa"],
    "b.jpg": ["a hot dog"],
    "c.jpg": ["a man with a racquet"],
    "d.jpg": ["a dog on grass"],
    "e.jpg": ["two couches"],
    "f.jpg": ["a secret test sentence"],
}
SPLITS = {"train": "a.jpg\nb.jpg\n2\n", "val": "\ufeff3\r\n4\r\n\r\n", "test": "f.jpg"}


@pytest.fixture
def run(tmp_path):
    def run(captions=CAPTIONS, splits=SPLITS, names=None, same=(), donors=(), **settings):
        images = [{"id": id, "file_name": name} for id, name in enumerate(captions)]
        texts = [(id, text) for id, name in enumerate(captions) for text in captions[name]]
        annotations = [{"image_id": id, "caption": text} for id, text in texts]
        path = tmp_path / "captions.json"
        path.write_text(json.dumps({"images": images, "annotations": annotations}))
        for split, content in (splits or {}).items():
            (tmp_path / f"{split}.txt").write_text(content, "utf-8")
        photos = [
            Photo("photos", name, "same" if name in same else name, 1, 1, name in donors)
            for name in [*(names or captions), *donors]
        ]
        params = DataParams(
            images="photos", captions=path, splits=splits and tmp_path, min_count=1, **settings
        )
        protocol = "snoc" if params.hold_out_by == "names" else params.hold_out_by
        return prepare(photos, LEXICON, naming(protocol, params.novel, LEXICON).named, params)

    return run


def test_a_photo_that_names_a_held_out_object_becomes_a_donor_without_its_captions(run):
    dataset, _, summary = run(novel=["couch", "racket"])
    assert dataset.splits["train"].ids == [1]
    assert dataset.donors == [0, 2]
    assert dataset.vocabulary.words == ["a", "hot dog"]
    assert summary["dropped"]["train_naming_a_held_out_object"] == 2


def test_a_hot_dog_is_no_dog(run):
    assert run(novel=["dog"]).dataset.splits["train"].ids == [1, 2]


def test_the_data_set_has_no_test_caption_and_no_val_caption_of_a_novel_photo(run, tmp_path):
    dataset, references, _ = run(novel=["couch"])
    dataset.save(tmp_path / "dataset.json")
    assert "secret" not in (tmp_path / "dataset.json").read_text()
    assert Dataset.load(tmp_path / "dataset.json").val_sentences == [
        (3, ["a", "dog", "on", "grass"])
    ]
    assert references["test"]["annotations"][0]["caption"] == "a secret test sentence"


def test_copies_of_val_and_test_photos_are_dropped_and_counted(run):
    prepared = run(same=["a.jpg", "f.jpg", "x.jpg"], donors=["x.jpg", "y.jpg"], novel=["couch"])
    assert prepared.dataset.splits["train"].ids == [1, 2]
    assert prepared.dataset.donors == [7]
    assert prepared.summary["dropped"] == {
        "train_naming_a_held_out_object": 0,
        "train_also_in_val_or_test": 1,
        "donors_also_in_val_or_test": 1,
    }


def test_the_official_lists_leak_is_reported(run, caplog):
    assert run(novel=["racket"], hold_out_by="dcc-split").summary["leaked_words"] == ["racquet"]
    assert "let racquet into training" in caplog.text


def test_any_other_leak_is_an_error(run, monkeypatch):
    blind = naming("snoc", [], LEXICON)
    monkeypatch.setitem(globals(), "naming", lambda *_: blind)
    with pytest.raises(SnocError, match="reached training: sofa"):
        run(novel=["couch"])


def test_a_photo_keeps_its_hashed_split_when_the_data_set_grows(run):
    def test_ids(count, **settings):
        captions = {f"{i}.jpg": ["a dog"] for i in range(count)}
        return run(captions, None, test_share=0.2, **settings).dataset.splits["test"].ids

    assert test_ids(200) == [id for id in test_ids(1000) if id < 200]
    assert 160 < len(test_ids(1000)) < 240
    assert test_ids(200) != test_ids(200, split_seed=1)


def test_photos_are_found_in_subfolders(run):
    assert run(names=[f"2014/{name}" for name in CAPTIONS]).dataset.splits["test"].rows == [5]


def test_missing_photos_can_be_skipped(run):
    prepared = run(names=list(CAPTIONS)[1:], on_bad_image="skip")
    assert prepared.dataset.splits["train"].ids == [1, 2]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            {"names": ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]},
            "2 photos that photos lacks: e.jpg, f.jpg",
        ),
        ({"names": ["x/a.jpg", "y/a.jpg"]}, "could be any of x/a.jpg, y/a.jpg"),
        ({"novel": ["cuoch"]}, "'cuoch' is not among the 4 objects .* Did you mean 'couch'"),
        ({"splits": SPLITS | {"test": "f.jpg\n0"}}, "0 is in both train.txt and test.txt"),
        ({"splits": SPLITS | {"test": "z.jpg"}}, "test.txt lists z.jpg"),
        ({"splits": SPLITS | {"val": ""}}, "The val split has no photos"),
        ({"splits": {"train": "0"}}, "val.txt is missing"),
        (
            {"novel": ["dog", "hot dog", "racket"]},
            "train split has no photos with captions once those that name",
        ),
    ],
)
def test_a_mistake_is_named(run, mistake, message):
    with pytest.raises(SnocError, match=message):
        run(**mistake)
