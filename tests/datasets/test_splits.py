import unicodedata

import pytest

from snoc.datasets.captions import Record
from snoc.datasets.matching import match_photos
from snoc.datasets.params import DataParams
from snoc.datasets.photos import Photo
from snoc.datasets.splits import split
from snoc.runtime.errors import SnocError


def splits_of(records, files=None, **settings):
    photos = [Photo("photos", name, name, 1, 1) for name in files or [r.file for r in records]]
    params = DataParams(images="photos", captions="captions.csv", **settings)
    found = split(match_photos(records, photos, params), params)
    return {name: [p.photo.name for p in photos] for name, photos in found.items()}


def record(file, split="train", group=None):
    return Record(file, file, ("a cat",), split, group)


def test_a_hash_keeps_each_group_in_one_split():
    records = [record(f"{day}/{n}.jpg", None, str(day)) for day in range(60) for n in range(5)]
    days = [{name.split("/")[0] for name in names} for names in splits_of(records).values()]
    assert all(days)
    assert sum(map(len, days)) == 60


def test_given_splits_that_part_a_group_are_refused():
    records = [record("a.jpg", "train", "Monday"), record("b.jpg", "test", "Monday")]
    with pytest.raises(SnocError, match=r"'Monday' has photos in both train and test \(b.jpg\)"):
        splits_of(records)


def test_a_photo_that_the_file_gives_no_split_is_not_lost_in_silence(caplog):
    assert splits_of([record("a.jpg"), record("b.jpg", None)])["train"] == ["a.jpg"]
    assert "no split for b.jpg" in caplog.text


def test_lists_may_write_paths_as_windows_and_macos_do(tmp_path):
    lists = {"train": "x\\a.jpg", "val": "./x/b.jpg", "test": unicodedata.normalize("NFD", "é.jpg")}
    for name, entry in lists.items():
        (tmp_path / f"{name}.txt").write_text(entry, "utf-8")
    found = splits_of([record("x/a.jpg"), record("x/b.jpg"), record("é.jpg")], splits=tmp_path)
    assert found == {"train": ["x/a.jpg"], "val": ["x/b.jpg"], "test": ["é.jpg"]}


@pytest.mark.parametrize(
    ("written", "files", "meant"),
    [
        ("img_1.jpg", ["x/IMG_1.JPG"], "x/IMG_1.JPG"),
        ("1001", ["1001.png", "21001.png"], "1001.png"),
        ("a.jpg", ["A.jpg", "a.jpg"], "a.jpg"),
    ],
)
def test_a_name_may_differ_in_case_or_lack_its_suffix(written, files, meant):
    assert splits_of([record(written)], files)["train"] == [meant]


def test_a_name_without_a_suffix_that_fits_two_photos_is_refused():
    with pytest.raises(SnocError, match=r"could be any of a\.jpg, a\.png"):
        splits_of([record("a")], ["a.jpg", "a.png"])
