import json
import shutil

import numpy as np
import pytest
from PIL import Image

from snoc.datasets.copies import copies_among
from snoc.datasets.params import DataParams
from snoc.datasets.photos import Photo, scan
from snoc.datasets.prepare import shared_out


@pytest.mark.parametrize(
    ("size", "name"),
    [((320, 240), "a.jpg"), ((200, 150), "a.jpg"), ((256, 256), "a.webp"), ((640, 480), "a.png")],
)
def test_nothing_learns_from_a_test_photo_that_was_resized_or_saved_anew(
    demo, tmp_path, size, name
):
    images, donors = tmp_path / "images", tmp_path / "donors"
    images.mkdir(), donors.mkdir()
    *scenes, other = sorted((demo / "images").iterdir())[:21]
    for scene in scenes:
        shutil.copy(scene, images)
    shutil.copy(other, donors / "other.jpg")
    Image.open(scenes[0]).resize(size).save(donors / name, quality=60)
    splits = ["test"] * 5 + ["val"] * 5 + ["train"] * 10
    rows = [
        {"file_name": scene.name, "caption": "a scene", "split": split}
        for scene, split in zip(scenes, splits, strict=True)
    ]
    (captions := tmp_path / "captions.jsonl").write_text("\n".join(map(json.dumps, rows)))

    photos = scan(images, donors, skip_unreadable=False)
    _, judged = shared_out(photos, DataParams(images=images, captions=captions))
    kept_out = {photo.name for photo in photos if photo.sha256 in judged}
    assert kept_out == {name, *(scene.name for scene in scenes[:10])}


def photos_of(folder, images):
    for name, image in images.items():
        image.save(folder / f"{name}.png")
    return [Photo.read(folder, f"{name}.png") for name in images]


def test_a_copy_is_found_though_test_has_the_photo_in_two_sizes(scene, tmp_path):
    sizes = {"copy": (200, 150), "large": (320, 240), "small": (160, 120)}
    copy, *originals = photos_of(tmp_path, {n: scene.resize(size) for n, size in sizes.items()})
    assert [*copies_among([copy], originals)] == [copy]


@pytest.mark.parametrize("light", [1, 0.04])
def test_the_frames_of_a_fixed_camera_are_no_copies_of_each_other(scene, tmp_path, light):
    def frame(place):
        pixels = np.array(scene)
        pixels[100:112, place : place + 12] = 0
        return Image.fromarray((pixels * light).astype(np.uint8))

    first, *others = photos_of(tmp_path, {place: frame(place) for place in range(10, 300, 40)})
    assert copies_among(others, [first]) == {}
