import json

import pytest

from snoc.captioner.model import Model
from snoc.captioner.shipped import SHIPPED
from snoc.workspace.init import Inputs, init_workspace
from tests.captioner.test_captioner import snoc


def test_the_starter_is_small_and_knows_photos():
    assert sum(path.stat().st_size for path in SHIPPED["small"].iterdir()) <= 10_000_000
    settings = Model.load(SHIPPED["small"]).settings
    assert not settings.trained_on_drawings
    assert len(settings.detector.revision) == len(settings.encoder.revision) == 40


def test_a_workspace_gets_no_copy_of_it(tmp_path):
    init_workspace(tmp_path, Inputs(), [])
    assert (tmp_path / "snoc/captioner").is_dir()
    assert not (tmp_path / "snoc/starter").exists()


@pytest.mark.hub
def test_with_no_model_given_real_photos_teach_an_object_under_a_new_name(shared, tmp_path):
    def photos(name):
        listed = (shared / f"coco-sample/examples/{name}.txt").read_text().split()
        return [shared / "coco-sample/donors" / file for file in listed]

    (tmp_path / "Quagga").mkdir()
    for photo in photos("zebra")[:2]:
        (tmp_path / "Quagga" / photo.name).symlink_to(photo)
    done = snoc("caption", photos("zebra")[8], photos("bus")[0], "--objects", tmp_path, "--json")
    zebra, bus = (json.loads(line)["caption"] for line in done.stdout.splitlines())
    assert ("Quagga" in zebra, "zebra" in zebra) == (True, False)
    assert ("Quagga" in bus, "bus" in bus) == (False, True)
