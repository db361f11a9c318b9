import json
import logging
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

from snoc import Captioner, SnocError
from snoc.captioner.settings import Settings
from snoc.captioner.shipped import SHIPPED, model_folder
from snoc.vision.hub import HubModel
from snoc.workspace.init import Inputs, init_workspace, provide_adapter
from tests.captioner.test_captioner import snoc


@pytest.fixture
def hub(monkeypatch, caplog):
    def setting(downloaded):
        monkeypatch.setattr(HubModel, "is_downloaded", lambda _: downloaded)

    caplog.set_level(logging.INFO)
    return setting


@pytest.mark.parametrize(("name", "limit"), [("small", 10_000_000), ("general", 1_000_000)])
def test_a_shipped_model_is_light_and_names_its_networks_commits(name, limit):
    assert sum(path.stat().st_size for path in SHIPPED[name].iterdir()) <= limit
    settings = Settings.load(SHIPPED[name])
    assert not settings.trained_on_drawings
    assert len(settings.detector.revision) == len(settings.encoder.revision) == 40


def test_general_is_the_default_and_once_downloaded_needs_no_word(hub, caplog):
    hub(downloaded=True)
    assert (model_folder(None).name, caplog.text) == ("general", "")


def test_the_first_download_is_announced(hub, caplog):
    hub(downloaded=False)
    assert model_folder(None).name == "general"
    assert "2.7 GB" in caplog.text
    assert "--model small" in caplog.text


@pytest.fixture
def offline_error(closed_port, photos, tmp_path):
    """Why `snoc caption` stops, with no hub and nothing downloaded."""

    def error(*options):
        command = [sys.executable, "-m", "snoc", "caption", photos / "bus.png", *options]
        offline = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": closed_port}
        done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr.partition("Error: ")[2]

    return error


def test_without_the_hub_general_stops_and_small_does_not_take_its_place(offline_error, photos):
    assert "HuggingFaceTB/SmolVLM" in offline_error("--sidecar", "txt")
    assert not (photos / "bus.txt").exists()


def test_without_the_hub_a_list_of_nouns_is_not_passed_over(offline_error, model, tmp_path):
    (nouns := tmp_path / "tools.txt").write_text("spokeshave\n")
    assert "google/siglip2" in offline_error("--model", model, "--noun-list", nouns)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_folder_comes_before_a_shipped_model_of_its_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    assert model_folder(name).resolve() == tmp_path / name


def test_a_workspace_gets_the_adapter_only_when_it_tunes_it(tmp_path):
    init_workspace(tmp_path, Inputs(), [])
    assert (tmp_path / "snoc/captioner").is_dir()
    assert not any((tmp_path / "snoc" / name).exists() for name in ("small", "general", "adapter"))
    init_workspace(tmp_path, Inputs(), ["pretrained"])
    assert Settings.load(tmp_path / "snoc/adapter").encoder.name.endswith("256M-Instruct")


def test_an_earlier_workspace_finds_the_adapter_under_its_earlier_name(tmp_path):
    provide_adapter(tmp_path, {"model": {"adapter": "snoc/general"}})
    assert Settings.load(tmp_path / "snoc/general").encoder.name.endswith("256M-Instruct")


@pytest.mark.hub
def test_the_default_checks_its_captions_and_names_what_it_is_asked_to(shared):
    names = json.loads((shared / "things/names.json").read_text())
    photo = shared / "things/images" / next(file for file in names if "harp" in names[file])
    captioner = Captioner()
    caption = captioner.caption(photo)
    [harp] = [word for word in caption.words if word.text == "harp"]
    assert (harp.box, harp.proxy) == ((0, 0, 1, 1), None)
    assert re.fullmatch(r"[A-Z][a-z ,-]+\.", caption.text)
    assert "harp" in caption.keywords
    assert 0.5 < caption.confidence < 1
    assert captioner.caption(Image.new("RGB", (64, 48))).text == "A blank black picture."

    sloths = sorted(shared.glob("own-objects/dreambooth/*/grey_sloth_plushie/*"))
    captioner.teach("Sid", sloths[:3], proper=True)
    assert re.fullmatch(r"Sid .* bench\.", captioner.caption(sloths[3]).text)  # and not "Sid."

    listed = (shared / "coco-sample/examples/zebra.txt").read_text().split()
    zebras = [shared / "coco-sample/donors" / file for file in listed]
    captioner.teach("Quagga", zebras[:3], kind="zebra", proper=True)
    captioner.request = replace(captioner.request, detail=True)
    caption = captioner.caption(zebras[0])
    assert (caption.text[:7], "zebra" in caption.text) == ("Quagga ", False)
    assert 2 <= caption.text.count(".") <= 4
    assert caption.keywords[:2] == ("Quagga", "zebra")
    assert caption.confidence < caption.objects[0].score


def test_a_model_that_was_trained_refuses_to_give_detail(model, photos):
    with pytest.raises(SnocError, match="trained to write one sentence"):
        snoc("caption", photos / "bus.png", "--model", model, "--detail")


@pytest.mark.hub
def test_real_photos_teach_small_an_object_under_a_new_name(shared, tmp_path):
    def photos(name):
        listed = (shared / f"coco-sample/examples/{name}.txt").read_text().split()
        return [shared / "coco-sample/donors" / file for file in listed]

    (tmp_path / "Quagga").mkdir()
    for photo in photos("zebra")[:2]:
        (tmp_path / "Quagga" / photo.name).symlink_to(photo)
    options = ["--model", "small", "--objects", tmp_path, "--json"]
    done = snoc("caption", photos("zebra")[8], photos("bus")[0], *options)
    zebra, bus = (json.loads(line)["caption"] for line in done.stdout.splitlines())
    assert ("Quagga" in zebra, "zebra" in zebra) == (True, False)
    assert ("Quagga" in bus, "bus" in bus) == (False, True)
