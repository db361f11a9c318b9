"""Files of boxes as labelling tools write them."""

import json

import numpy as np
import pytest
from PIL import Image, ImageOps

from snoc.datasets.photos import scan
from snoc.detection.boxed import read_boxed
from snoc.runtime.errors import SnocError

RENAMED = {"IMG (1).png": "IMG-1-_png.rf.0adff2cd.jpg", "judged.png": "judged_png.rf.762130bf.jpg"}


def stretched(image):
    return image.resize((64, 64))


@pytest.fixture
def exported(tmp_path):
    """Two photos of 80x40, each with a box on its left half, and the export as donors."""
    images, export = tmp_path / "images", tmp_path / "export"
    for folder in (images, export):
        folder.mkdir()
    for seed, name in enumerate(RENAMED):
        blocks = np.random.default_rng(seed).integers(0, 255, (4, 8, 3), np.uint8)
        Image.fromarray(blocks).resize((80, 40)).save(images / name)

    def read(change, with_copies=True, **box):
        for name, renamed in RENAMED.items():
            copy = change(Image.open(images / name))
            if with_copies:
                copy.save(export / renamed)
        size = {"width": copy.width, "height": copy.height}
        box |= {"category_id": 1, "bbox": [0, 0, copy.width / 2, copy.height]}
        coco = {
            "categories": [{"id": 1, "name": "nut"}],
            "images": [{"id": i, "file_name": n} | size for i, n in enumerate(RENAMED.values())],
            "annotations": [{"image_id": id} | box for id in (0, 1)],
        }
        (path := export / "_annotations.coco.json").write_text(json.dumps(coco))
        photos = scan(images, export if with_copies else None, False)
        judged = {photo.sha256 for photo in photos if photo.name == "judged.png"}
        return read_boxed(path, photos, judged, skip=False)[1:]

    return read


@pytest.mark.parametrize(("change", "with_copies"), [(stretched, True), (Image.Image.copy, False)])
def test_roboflows_copies_stand_for_their_originals_and_a_judged_one_stays_out(
    exported, change, with_copies
):
    [free], [judged] = exported(change, with_copies)
    assert (free.photo.name, judged.photo.name) == ("IMG (1).png", "judged.png")
    assert free.things.boxes.tolist() == [[0, 0, 0.5, 1]]


@pytest.mark.parametrize(
    ("change", "with_copies"),
    [(ImageOps.mirror, True), (lambda i: ImageOps.pad(i, (64, 64)), True), (stretched, False)],
    ids=["flipped", "padded", "unknown"],
)
def test_a_copy_whose_boxes_may_not_fit_the_original_is_refused(exported, change, with_copies):
    with pytest.raises(SnocError, match="may not fit its original"):
        exported(change, with_copies)


def test_a_mask_of_cvat_is_a_thing_and_a_crowd_of_coco_is_none(exported):
    [free], _ = exported(stretched, iscrowd=1, attributes={"occluded": False})
    assert (len(free.things.boxes), len(free.crowds.boxes)) == (1, 0)
    with pytest.raises(SnocError, match="has no box"):
        exported(stretched, iscrowd=1)
