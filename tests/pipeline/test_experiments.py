"""DVC's experiments, on the offline demo with the FDM branch off."""

import json
import re
import shutil

import pytest

from tests.pipeline.workspace import EXTRACTION, Workspace, stages_in

pytestmark = pytest.mark.xdist_group("experiments")

SIX_SLOTS = ("dvc", "exp", "run", "-S", "memory.size=6")


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    workspace = Workspace.init(tmp_path_factory.mktemp("demo") / "demo", "--preset", "offline")
    quick = {"train": {"epochs": 4}, "score": {"metrics": ["f1", "cider"], "resamples": 0}}
    workspace.set(quick | {"fdm": {"enabled": False}})
    workspace.order = workspace.stages_run_by("dvc", "repro")
    workspace.commit()
    return workspace


@pytest.fixture
def workspace(baseline, tmp_path):
    return baseline.copy(tmp_path / "copy")


def assert_starts_at_memory(stages):
    assert stages[:4] == ["memory", "train", "tune", "caption"]
    assert "evaluate" in stages
    assert not EXTRACTION & set(stages)


def test_one_parameter_switches_the_fdm_branch_off(baseline):
    assert list(baseline.read("metrics.json")) == ["snoc"]
    after = {"memory", "train", "tune", "caption", "evaluate", "report"}
    assert set(baseline.order) == {"foundations", *EXTRACTION, *after}
    assert not (baseline.folder / "data/captions/fdm.json").exists()
    assert not json.loads(baseline.run("dvc", "plots", "show", "--json").stdout).get("errors")


def test_an_experiment_reruns_what_follows_and_the_old_value_comes_from_the_cache(workspace):
    before = workspace.read("metrics.json")
    assert_starts_at_memory(workspace.stages_run_by(*SIX_SLOTS))
    after = workspace.read("metrics.json")["snoc"]["seen"]["cider"]
    change = {"old": before["snoc"]["seen"]["cider"], "new": after}

    def diff(*revisions):
        output = workspace.run("dvc", "metrics", "diff", "--json", *revisions).stdout
        return json.loads(output)["metrics.json"]["snoc.seen.cider"].items()

    assert change.items() <= diff()
    table = workspace.run("snoc", "table", "--score", "snoc.test.seen.cider").stdout
    assert table.splitlines()[2:] == [
        f"| baseline | 1 | {change['old']:.1f} |",
        f"| `memory.size=6` | 1 | {change['new']:.1f} |",
    ]
    workspace.commit()
    assert change.items() <= diff("HEAD~1", "HEAD")

    workspace.set({"memory": {"size": 4}})
    assert set(workspace.stages_run_by("dvc", "repro")) <= {"evaluate"}  # Its output is in Git.
    assert workspace.read("metrics.json") == before


def test_an_experiment_in_a_temporary_copy_starts_at_memory(workspace):
    assert_starts_at_memory(workspace.stages_run_by(*SIX_SLOTS, "--temp"))


def test_a_queued_experiment_starts_at_memory(workspace):
    workspace.run(*SIX_SLOTS, "--queue", "--name", "six")
    assert_starts_at_memory(stages_in(workspace.run("dvc", "exp", "run", "--run-all").stdout))
    assert "Success" in workspace.run("dvc", "queue", "status").stdout


def test_self_critical_epochs_change_the_network_that_captions(workspace):
    def weights(folder):
        return (workspace.folder / "data" / folder / "snoc/weights.safetensors").read_bytes()

    before = weights("models")
    assert before == weights("networks")
    workspace.run("dvc", "exp", "run", "-S", "train.self_critical.epochs=1", "caption")
    assert weights("models") == weights("tuned") != before


def test_an_edit_to_the_foundations_reaches_the_stages_that_list_their_checksums(workspace):
    workspace.edit("snoc/scene/boxes.py")
    assert workspace.stages_run_by("dvc", "repro", "draw") == ["foundations", "draw@demo"]
    assert {"scan", "detect", "train", "evaluate"} <= workspace.stale()


def fails_with(workspace, message, *command):
    errors = workspace.run(*(command or ("dvc", "repro")), fails=True).stderr
    assert message in errors
    assert "Traceback" not in errors
    assert errors.count("Error: ") == 1


def test_a_late_parameter_is_refused_by_name_in_the_first_stage(workspace):
    workspace.set({"source": {"scenes": 50}})
    path = workspace.folder / "params.yaml"
    path.write_text(re.sub(r"beam: \d+", "beam: 0", path.read_text(), count=1))
    fails_with(workspace, "decode.beam is 0: Input should be greater than or equal to 1")
    assert not (workspace.folder / "data/demo").exists()


@pytest.mark.parametrize("fault", ["missing photo", "malformed captions", "unreachable model"])
def test_a_fault_gives_one_message_and_loses_no_finished_work(workspace, fault, tmp_path):
    captions, path = workspace.read("data/demo/captions.json"), tmp_path / "captions.json"
    match fault:
        case "missing photo":
            captions["images"][0]["file_name"] = "gone.jpg"
            path.write_text(json.dumps(captions))
            changes, message = {"data": {"captions": str(path)}}, "lacks: gone.jpg"
        case "malformed captions":
            path.write_text(json.dumps(captions)[:-20])
            changes, message = {"data": {"captions": str(path)}}, f"{path} "
        case "unreachable model":
            workspace.env |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
            changes, message = {"encoder": {"backend": "transformers"}}, "dinov2-small"
    workspace.set(changes)
    fails_with(workspace, message)

    workspace.run("git", "checkout", "params.yaml")
    assert workspace.stages_run_by("dvc", "repro") == []


def test_a_missing_shard_is_reported_with_the_command_that_mends_it(workspace):
    shard = next(
        p for p in (workspace.folder / "data/regions.zarr/features/c").rglob("*") if p.is_file()
    )
    shard.unlink()
    mend = "dvc repro --force --single-item pool"
    fails_with(workspace, f"`{mend}`", "python", "-m", "pipeline.memory")
    workspace.run(*mend.split())
    assert shard.exists()


def test_a_python_without_the_dependencies_says_to_activate_the_environment(baseline):
    command = ("python", "-S", "-m", "pipeline.scan")
    fails_with(baseline, "Activate the environment", *command)


@pytest.mark.slow
def test_a_clone_without_the_photos_pulls_the_stores_and_trains(demo, tmp_path):
    images = shutil.copytree(demo / "images", tmp_path / "images")
    inputs = ["--images", images, "--captions", demo / "captions.json", "--preset", "offline"]
    workspace = Workspace.init(tmp_path / "work", *inputs)
    boxes = {"detector": {"boxes": str(demo / "instances.json")}}
    workspace.set(boxes | {"model": {"width": 16}, "train": {"epochs": 1}})
    workspace.run("dvc", "repro", "memory", "encode")
    workspace.run("dvc", "remote", "add", "--default", "shelf", tmp_path / "remote")
    workspace.run("dvc", "push")
    workspace.commit()
    workspace.run("git", "clone", ".", tmp_path / "elsewhere" / "clone")
    shutil.rmtree(images)

    clone = Workspace(tmp_path / "elsewhere" / "clone")
    clone.run("dvc", "pull", "--allow-missing")
    assert clone.stages_run_by("dvc", "repro", "--allow-missing", "train") == ["train"]
    assert not (tmp_path / "elsewhere" / "snoc cache" / "extraction").exists()
