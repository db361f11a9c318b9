"""`snoc init --objects`, then the stages in this process, which is much faster than DVC."""

import json
import os
import shutil
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

from snoc import Captioner, SnocError
from snoc.datasets.dataset import Dataset
from snoc.datasets.photos import InMemory, load_photos
from snoc.objects.chain import Chain
from snoc.workspace.init import Inputs, init_workspace
from snoc.workspace.overlays import overlaid, write_params
from snoc.workspace.params import load_params
from tests.captioner.conftest import boxes_file
from tests.objects.shop import NEW, OLD, draw_shop, photo
from tests.pipeline.uninterrupted import TINY
from tests.pipeline.workspace import Workspace

pytestmark = [pytest.mark.hub, pytest.mark.xdist_group("shop")]

STAGES = [
    *("scan", "teach", "prepare", "detect", "pool", "encode"),
    *("prototypes", "memory", "train", "tune", "caption", "examine"),
]
PARAMS = Path("params.yaml")


def run(stages, changes):
    write_params(overlaid(PARAMS, [changes]), PARAMS)
    for stage in stages:
        import_module(f"pipeline.{stage}").main(load_params(PARAMS))


def learning(folder):
    """A detector that knows two classes and finds nothing, and a model that suits the shop."""
    return {
        "detector": {"boxes": str(boxes_file(folder / "boxes.json", {}, ["dog", "Lemon"]))},
        "model": {"width": 32, "dropout": 0},
        "train": {"epochs": 30, "lr": 0.02},
    }


@pytest.fixture(scope="module")
def shop(tmp_path_factory, cache_with_networks):
    folder = tmp_path_factory.mktemp("shop")
    cache_with_networks().rename(folder / "cache")
    draw_shop(folder)
    (folder / "objects/Éclair Pro/object.yaml").write_text("kind: gem\nproper: true")
    inputs = Inputs(folder / "images", folder / "captions.jsonl", objects=folder / "objects")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("SNOC_CACHE_DIR", str(folder / "cache"))
        init_workspace(folder / "work", inputs, ["offline"])
        patch.chdir(folder / "work")
        run(STAGES, learning(folder) | {"fdm": {"enabled": False}})
    return folder


def test_objects_that_captions_name_are_seen_and_the_others_are_their_own_donors(shop):
    dataset = Dataset.load(shop / "work/data/dataset.json")
    names, seen = dataset.vocabulary.lexicon.names, dataset.vocabulary.seen
    assert dict(zip(names, seen, strict=True)) == {
        **dict.fromkeys(["Lemon", "cactus", "gem", "strawberry"], True),
        **dict.fromkeys(["dog", "eggplant", "Éclair Pro"], False),
    }
    photos = load_photos(shop / "work/data/photos.json")
    donors = {photos[row].name for row in dataset.donors}
    aside = json.loads((shop / "work/data/objects/exam/captions.json").read_bytes())["snoc"]
    assert sum(name.startswith("eggplant/") for name in donors) == 6
    assert len(aside.keys() - donors) == 12


def test_examples_held_aside_score_the_objects_without_captions(shop):
    scores = json.loads((shop / "work/data/objects/exam/scores.json").read_bytes())["snoc"]
    assert {name: s["photos"] for name, s in scores["objects"].items()} == dict.fromkeys(NEW, 2)
    assert scores["f1"] >= 80


def test_the_model_keeps_old_and_new_objects_wherever_it_is_copied(shop, tmp_path):
    model = shutil.copytree(shop / "work/data/models/snoc", tmp_path / "model")
    assert not any(str(shop) in path.read_text("utf-8") for path in model.rglob("*.json"))
    captioner, random = Captioner(model), Random(1)
    old, new = (
        captioner.caption(photo(e, "gray", random)) for e in (OLD["gem"], NEW["Éclair Pro"])
    )
    assert old.text.endswith("a gem on a gray shelf")
    assert new.text.removeprefix("a photo of ").startswith("Éclair Pro on a ")
    assert {word.proxy for word in new.words} == {"gem", None}

    (model / "detector/objects/objects.json").write_text(
        '{"format": "taught objects", "version": 1}'
    )
    with pytest.raises(SnocError, match=r"objects\.json is damaged"):
        Captioner(model)


def test_the_objects_can_replace_the_detectors_classes(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("SNOC_CACHE_DIR", str(shop / "cache"))
    monkeypatch.chdir(shutil.copytree(shop / "work", tmp_path / "copy"))
    run(["teach"], {"objects": {"replace": True}})
    chain = Chain.of(load_params(PARAMS).detector)
    assert sorted(chain.classes) == sorted(OLD | NEW)
    [found] = chain.find([InMemory(photo(OLD["lemon"], "white", Random(2)))])
    assert found[0].name.text == "lemon"


def test_a_folder_named_by_a_synonym_teaches_that_class_and_makes_no_second_one(
    shop, tmp_path, monkeypatch
):
    monkeypatch.setenv("SNOC_CACHE_DIR", str(shop / "cache"))
    monkeypatch.chdir(shutil.copytree(shop / "work", tmp_path / "copy"))
    sofas = shutil.copytree(shop / "objects/gem", tmp_path / "objects/sofas")
    changes = {
        "objects": {"folder": str(sofas.parent), "aside": 0},
        "detector": {"boxes": str(boxes_file(tmp_path / "boxes.json", {}, ["dog", "couch"]))},
    }
    run(["scan", "teach"], changes)
    chain = Chain.of(load_params(PARAMS).detector)
    assert chain.classes == ["dog", "couch"]
    [found] = chain.find([InMemory(photo(OLD["gem"], "white", Random(2)))])
    assert found[0].name.text == "couch"


@pytest.mark.slow
def test_both_branches_name_the_new_objects_under_dvc(tmp_path, cache_dir):
    draw_shop(tmp_path)
    inputs = ["--images", tmp_path / "images", "--captions", tmp_path / "captions.jsonl"]
    options = ["--objects", tmp_path / "objects", "--preset", "offline"]
    workspace = Workspace.init(tmp_path / "work", *inputs, *options)
    workspace.env["SNOC_CACHE_DIR"] = str(cache_dir)
    workspace.set({section: TINY[section] for section in ("fdm", "score")})
    workspace.set(learning(tmp_path))
    workspace.run("dvc", "repro")

    scores = workspace.read("data/objects/exam/scores.json")
    assert set(scores["snoc"]["objects"]) == set(scores["fdm"]["objects"]) == set(NEW)
    assert min(score["f1"] for score in scores.values()) >= 80
    assert "an eggplant" in (workspace.folder / "data/fdm/pairs/sentences.json").read_text("utf-8")
    assert workspace.stages_run_by("dvc", "repro") == []


def test_init_refuses_an_empty_examples_folder_before_it_writes(tmp_path):
    (tmp_path / "objects").mkdir()
    with pytest.raises(SnocError, match="objects is empty"):
        init_workspace(tmp_path / "work", Inputs(objects=tmp_path / "objects"), [])
    assert not (tmp_path / "work").exists()


def test_a_proper_name_that_is_also_a_class_is_refused(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shop / "work", tmp_path / "copy"))
    pet = shutil.copytree(shop / "objects/Éclair Pro", tmp_path / "objects/Dog")
    with pytest.raises(SnocError, match='"Dog" is a proper name and also a class'):
        run(["scan", "teach"], {"objects": {"folder": str(pet.parent)}})
