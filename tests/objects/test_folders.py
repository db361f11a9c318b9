import shutil

import pytest

from snoc.datasets.photos import scan
from snoc.objects.folders import example_files, split_examples
from snoc.objects.lessons import Lessons
from snoc.runtime.errors import SnocError
from tests.objects.squares import save, scene

GREYS = [scene(ground=(shade,) * 3) for shade in range(8)]


def test_a_folder_names_its_object_as_it_is_written(tmp_path):
    for name in ("E\u0301clair Pro", "robot vacuum", ".thumbnails", "__MACOSX"):
        save(tmp_path / name, GREYS[:2])
    assert {name.text: len(files) for name, files in Lessons.of(tmp_path).objects.items()} == {
        "Éclair Pro": 2,
        "robot vacuum": 2,
    }


def test_each_wrong_layout_has_its_own_message(tmp_path):
    with pytest.raises(SnocError, match="There is no examples folder"):
        example_files(tmp_path / "absent")
    with pytest.raises(SnocError, match=r"is empty\. It should hold a folder of photos for each"):
        example_files(tmp_path)
    with pytest.raises(SnocError, match="has photos but no folders"):
        example_files(save(tmp_path / "kettle", GREYS[:1]))
    (tmp_path / "toaster").mkdir()
    with pytest.raises(SnocError, match="toaster is empty: it has no photos"):
        example_files(tmp_path)


def test_a_share_of_each_objects_photos_is_held_aside_and_no_copy_of_them_teaches(tmp_path):
    kettle = save(tmp_path / "kettle", GREYS)
    shutil.copytree(save(tmp_path / ".copies", GREYS), kettle / "copies")
    save(tmp_path / "toaster", [scene(ground="red")])
    teaching, aside = split_examples(tmp_path, 0.25, skip_unreadable=False)
    assert [photo.name.split("/")[0] for photo in teaching] == ["kettle"] * 6 + ["toaster"]
    assert len({photo.sha256 for photo in aside} - {photo.sha256 for photo in teaching}) == 2


def test_an_example_held_aside_is_no_donor_when_the_donors_are_the_same_folder(tmp_path):
    save(tmp_path / "objects/kettle", GREYS)
    scanned = scan(save(tmp_path / "images", GREYS[:1]), tmp_path / "objects", False)
    photos = split_examples(tmp_path / "objects", 0.25, skip_unreadable=False).among(scanned)
    assert [photo.donor for photo in photos] == [False] + [True] * 6


def test_unreadable_examples_are_named_at_once_or_skipped(tmp_path):
    kettle = save(tmp_path / "kettle", GREYS[:2])
    for name in ("a.jpg", "b.jpg"):
        (kettle / name).touch()
    with pytest.raises(SnocError, match=r"a\.jpg: it is empty\n.*b\.jpg: it is empty"):
        split_examples(tmp_path, 0, skip_unreadable=False)
    assert len(split_examples(tmp_path, 0, skip_unreadable=True).teaching) == 2

    (save(tmp_path / "toaster", []) / "c.jpg").touch()
    with pytest.raises(SnocError, match="No example photo of toaster"):
        split_examples(tmp_path, 0, skip_unreadable=True)
