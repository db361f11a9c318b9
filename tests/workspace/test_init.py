import errno
import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from snoc.cli.workspace import init, preset
from snoc.runtime.errors import SnocError
from snoc.workspace.init import STAMP, Inputs, init_workspace
from snoc.workspace.params import load_params, read_yaml
from tests.objects.squares import red_examples, save


@pytest.fixture(autouse=True)
def no_git_identity(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)


@pytest.fixture
def own(demo):
    return Inputs(images=demo / "images", captions=demo / "captions.json")


def git(folder, *arguments):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True)


def make_outdated(folder):
    stamp = json.loads((folder / STAMP).read_text())
    (folder / STAMP).write_text(json.dumps(stamp | {"code": "of an older release"}))


def test_a_workspace_has_its_code_committed(tmp_path):
    init_workspace(tmp_path / "a b", Inputs(), [])
    files = git(tmp_path / "a b", "ls-files").splitlines()
    assert {"dvc.yaml", "params.yaml", "pipeline/none", "snoc/models/cell.py"} <= set(files)
    assert git(tmp_path / "a b", "status", "--porcelain") == ""


def test_own_photos_imply_the_photos_preset_and_no_novel_objects(tmp_path, demo, monkeypatch):
    monkeypatch.chdir(demo)
    init_workspace(
        tmp_path,
        Inputs(images=demo / "../" / demo.name / "images", captions=demo / "captions.json"),
        [],
    )
    params = load_params(tmp_path / "params.yaml")
    assert (params.source.draw, params.data.novel, params.detector.size) == ((), (), 480)
    assert (params.data.images, params.data.donors) == (demo / "images", None)


def test_init_again_changes_only_what_it_is_given(tmp_path, own):
    init_workspace(tmp_path, own, ["snoc-architecture"])
    (tmp_path / "snoc/runtime/errors.py").write_text("# my own edit")
    before = load_params(tmp_path / "params.yaml")
    init_workspace(tmp_path, Inputs(images=own.images, novel=["zebra"]), [])
    data = before.data.model_copy(update={"novel": ("zebra",)})
    assert load_params(tmp_path / "params.yaml") == before.model_copy(update={"data": data})
    assert (tmp_path / "snoc/runtime/errors.py").read_text() == "# my own edit"


def test_an_upgrade_refreshes_the_code_and_keeps_data_and_parameters(tmp_path):
    init_workspace(tmp_path, Inputs(novel=["chair"]), [])
    path = tmp_path / "params.yaml"
    path.write_text(path.read_text().replace("  clip: 5.0", "  # "))
    (tmp_path / "data/result").write_text("kept")
    (tmp_path / "snoc/retired.py").write_text("")
    make_outdated(tmp_path)
    git(tmp_path, "add", "--all")
    git(tmp_path, "commit", "--message", "An older release")
    init_workspace(tmp_path, Inputs(), [])
    assert not (tmp_path / "snoc/retired.py").exists()
    assert (tmp_path / "data/result").read_text() == "kept"
    assert "clip: 5.0" in path.read_text()
    assert load_params(path).data.novel == ("chair",)


def test_objects_alone_are_an_experiment_of_their_own_until_captions_come(tmp_path, own):
    save(tmp_path / "objects/square", red_examples())
    work, objects = tmp_path / "work", Inputs(objects=tmp_path / "objects")
    with pytest.raises(SnocError, match="--objects would train on the demo's drawings"):
        init_workspace(work, objects, ["photos"])
    assert not work.exists()
    for inputs in (objects, Inputs()):
        init_workspace(work, inputs, [])
        assert [*read_yaml(work / "dvc.yaml")["stages"]] == ["foundations", "watch", "recognise"]
        make_outdated(work)
    with pytest.raises(SnocError, match="--objects would train on the demo's drawings"):
        init_workspace(work, Inputs(), ["photos"])
    init_workspace(work, own, [])
    assert "train" in read_yaml(work / "dvc.yaml")["stages"]
    assert load_params(work / "params.yaml").objects.teach == ("examples",)


def test_a_preset_waits_for_the_upgrade_that_its_parameters_need(tmp_path, monkeypatch):
    init_workspace(tmp_path, Inputs(), [])
    make_outdated(tmp_path)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SnocError, match=r"Run `snoc init \.` first"):
        preset(["offline"])
    assert git(tmp_path, "status", "--porcelain", "params.yaml") == ""


def test_an_upgrade_never_overwrites_uncommitted_code(tmp_path):
    init_workspace(tmp_path, Inputs(), [])
    (tmp_path / "snoc/runtime/errors.py").write_text("# my own edit")
    make_outdated(tmp_path)
    with pytest.raises(SnocError, match=r"snoc/runtime/errors\.py has uncommitted changes"):
        init_workspace(tmp_path, Inputs(), [])
    assert (tmp_path / "snoc/runtime/errors.py").read_text() == "# my own edit"


def test_photos_inside_the_workspace_stay_out_of_git(tmp_path, own):
    images = shutil.copytree(own.images, tmp_path / "my [new] photos")
    init_workspace(tmp_path, Inputs(images, own.captions), [])
    assert git(tmp_path, "status", "--porcelain") == ""
    assert ".jpg" not in git(tmp_path, "ls-files")


def test_a_mistake_leaves_nothing_behind(tmp_path, own):
    (tmp_path / "broken.json").write_text("{")
    for inputs, presets, message in [
        (Inputs(images=own.images), [], "--images and --captions go together"),
        (Inputs(tmp_path / "absent", own.captions), [], "--images: there is no folder"),
        (Inputs(own.images, tmp_path / "broken.json"), [], "broken.json"),
        (Inputs(), ["nonsense"], "no preset 'nonsense'"),
    ]:
        with pytest.raises(SnocError, match=message):
            init_workspace(tmp_path / "new", inputs, presets)
    assert not (tmp_path / "new").exists()


def test_another_projects_files_are_not_overwritten(tmp_path):
    (tmp_path / "dvc.yaml").write_text("mine")
    with pytest.raises(SnocError, match=r"already has dvc\.yaml"):
        init_workspace(tmp_path, Inputs(), [])


@pytest.mark.parametrize("name", ["metrics.json", "data/dataset.json"])
def test_a_file_that_a_stage_would_replace_is_refused(tmp_path, name):
    (tmp_path / "data").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(SnocError, match=f"already has {name}"):
        init_workspace(tmp_path, Inputs(), [])


def test_an_upgrade_that_fills_the_disk_leaves_the_old_code(tmp_path, monkeypatch):
    def fail(source, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    init_workspace(tmp_path, Inputs(), [])
    make_outdated(tmp_path)
    monkeypatch.setattr(shutil, "copyfile", fail)
    with pytest.raises(OSError, match="No space"):
        init_workspace(tmp_path, Inputs(), [])
    assert git(tmp_path, "status", "--porcelain", "--", ".", f":!{STAMP}") == ""


def test_a_folder_that_ignores_data_can_become_a_workspace(tmp_path):
    (tmp_path / ".gitignore").write_text("data/\n")
    init_workspace(tmp_path, Inputs(), [])
    assert "snoc/models/cell.py" in git(tmp_path, "ls-files").splitlines()


def test_own_photos_do_not_mix_with_a_presets_data_or_hold_the_workspace(tmp_path, own):
    with pytest.raises(SnocError, match="preset that brings its own data"):
        init_workspace(tmp_path, own, ["coco"])
    with pytest.raises(SnocError, match="cannot be inside --images"):
        init_workspace(own.images / "work", own, [])


def test_options_name_the_columns_and_novel_may_be_repeated(tmp_path, own):
    (table := tmp_path / "de.csv").write_text("Bild,Beschreibung\na.png,a cat")
    with pytest.raises(SnocError, match="--image-column"):
        init(tmp_path / "work", own.images, table)
    columns = {"image_column": "Bild", "caption_column": "Beschreibung"}
    init(tmp_path / "work", own.images, table, novel=["bus, cat", "horse"], **columns)
    init(tmp_path / "work")
    data = load_params(tmp_path / "work/params.yaml").data
    assert (data.columns.caption, data.novel) == ("Beschreibung", ("bus", "cat", "horse"))


@pytest.mark.parametrize(
    ("option", "folder", "message"),
    [
        ("images", "data", "the pipeline writes .*data/"),
        ("objects", "data/objects", "the pipeline writes .*data/objects/taught"),
        ("images", "snoc/photos", "the pipeline writes .*snoc"),
        ("images", "photos", "holds no photos"),
        ("splits", "splits", "train.txt is missing"),
    ],
)
def test_a_folder_that_cannot_work_is_refused(tmp_path, own, option, folder, message):
    (tmp_path / folder).mkdir(parents=True)
    with pytest.raises(SnocError, match=message):
        init_workspace(tmp_path, replace(own, **{option: tmp_path / folder}), [])


@pytest.mark.parametrize(("words", "limit"), [(12, 20), (35, 70)])
def test_the_search_has_room_for_captions_as_long_as_the_users(tmp_path, own, words, limit):
    (table := tmp_path / "long.csv").write_text(f"file_name,caption\na.png,{'word ' * words}")
    init_workspace(tmp_path / "work", Inputs(own.images, table), [])
    assert load_params(tmp_path / "work/params.yaml").decode.max_length == limit


def test_captions_may_be_text_files_beside_the_photos(tmp_path):
    (photos := tmp_path / "photos").mkdir()
    (photos / "a.jpg").touch()
    (photos / "a.txt").write_text("A cat.")
    init_workspace(tmp_path / "work", Inputs(images=photos, captions=photos), [])
    assert load_params(tmp_path / "work/params.yaml").data.captions == photos


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_on_which_dvc_would_hang_is_refused(tmp_path, own):
    (tmp_path / "photos").mkdir()
    os.mkfifo(tmp_path / "photos/z.jpg")
    with pytest.raises(SnocError, match=r"--images: .*z\.jpg is a pipe"):
        init_workspace(tmp_path / "work", replace(own, images=tmp_path / "photos"), [])


def test_boxes_set_up_a_detector_whose_features_are_used_and_whose_size_stays(tmp_path, own, demo):
    boxes = Inputs(boxes=demo / "instances.json")
    with pytest.raises(SnocError, match="--boxes needs the photos"):
        init_workspace(tmp_path, boxes, [])
    with pytest.raises(SnocError, match="does not hold boxes in COCO format"):
        init_workspace(tmp_path, replace(own, boxes=own.captions), [])
    init_workspace(tmp_path, replace(own, boxes=boxes.boxes), ["vgg-detr"])
    path = tmp_path / "params.yaml"
    path.write_text(path.read_text().replace("size: 224", "size: 448", 1))
    init_workspace(tmp_path, boxes, [])
    params = load_params(path)
    assert (params.detector.backend, params.detector.size) == ("trained", 448)
    assert (params.encoder.backend, params.pool.source) == ("vgg16", "detector")
    save(tmp_path / "objects/square", red_examples())
    init_workspace(tmp_path, Inputs(objects=tmp_path / "objects"), [])
    assert load_params(path).pool.source == "encoder"
