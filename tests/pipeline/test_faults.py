"""Real runs meet real faults, and the next run must give the uninterrupted run's results."""

import os
import re
import shutil
import signal
import subprocess
import time
import warnings
from pathlib import Path
from random import Random

import pytest

from tests.pipeline.uninterrupted import Uninterrupted, cpu_seconds
from tests.pipeline.workspace import stages_in

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("faults")]

SNOC_CAPTIONS = "data/captions/snoc.json"
MEND_DVC = ("rm", "-f", "dvc.lock", ".dvc/tmp/rwlock")  # as docs/running.md says


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    return Uninterrupted.run(tmp_path_factory.mktemp("uninterrupted"))


def killed(workspace, delay):
    """The stages that had started, if the run was still going after `delay` seconds of CPU."""
    with workspace.start("dvc", "repro") as dvc:
        first = next(line for line in dvc.stdout if stages_in(line))
        moment = cpu_seconds(dvc) + delay
        while dvc.poll() is None and (left := moment - cpu_seconds(dvc)) > 0:
            time.sleep(left + 0.01)
        if dvc.returncode is None:
            os.killpg(dvc.pid, signal.SIGKILL)
        output = first + dvc.stdout.read()
    assert dvc.returncode in (0, -signal.SIGKILL), output
    return stages_in(output) if dvc.returncode else []


def run_again(workspace, *targets):
    """DVC rewrites two files in place. A fault at that instant, and no other, needs the user."""
    with workspace.start("dvc", "repro", *targets) as dvc:
        output = dvc.stdout.read()
    if dvc.returncode:
        assert not stages_in(output), output
        assert "dvc.lock" in output or "RWLock-file" in output, output
        warnings.warn(f"DVC had to be mended by hand: {output}", stacklevel=1)
        workspace.run(*MEND_DVC)
        workspace.run("dvc", "repro", *targets)


def test_a_run_that_is_killed_at_a_random_moment(uninterrupted, kill, pytestconfig, tmp_path):
    random, seconds = Random(f"{pytestconfig.getoption('kill_seed')} {kill}"), uninterrupted.seconds
    order = list(seconds)
    (stage,) = random.choices(order, weights=seconds.values())
    for attempt in range(10):  # A run that ends before its moment does not count.
        workspace = uninterrupted.before(stage, tmp_path / str(attempt))
        if started := killed(workspace, delay := random.uniform(0, seconds[stage])):
            break
    assert started
    print(f"Killed in {started[-1]}, {delay:.1f} s after {stage} began.")

    if order.index(started[-1]) <= order.index("caption"):
        run_again(workspace, "caption")  # FDM's stages would only start from the same bytes.
        uninterrupted.assert_same(workspace, SNOC_CAPTIONS)
    else:
        run_again(workspace)
        uninterrupted.assert_same(workspace)


def test_a_stage_ends_with_a_killed_dvc_and_its_training_resumes(uninterrupted, tmp_path):
    workspace = uninterrupted.before("train", tmp_path)
    workspace.set({"train": {"epochs": 1000}})
    with workspace.start("dvc", "repro", "train") as dvc:
        while not list(tmp_path.glob("snoc cache/checkpoints/*/*.pt")):
            assert dvc.poll() is None
            time.sleep(0.1)
        dvc.kill()
        dvc.stdout.read()  # It closes once the stage has ended too.
    with workspace.start("dvc", "repro", "train") as again:
        resumed = any(line.startswith("Resuming after epoch") for line in again.stdout)
        os.killpg(again.pid, signal.SIGKILL)
    assert resumed
    assert not (workspace.folder / "data/networks/snoc").exists()


def test_dvcs_own_torn_files_are_mended_without_running_a_stage_again(uninterrupted, tmp_path):
    workspace = uninterrupted.before("end", tmp_path)
    for name in MEND_DVC[2:]:
        (workspace.folder / name).write_text("")
    assert "dvc.lock" in workspace.run("dvc", "repro", fails=True).stderr
    workspace.run(*MEND_DVC)
    assert set(workspace.stages_run_by("dvc", "repro")) <= {"evaluate"}  # Its output is in Git.
    uninterrupted.assert_same(workspace)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.parametrize(
    ("stage", "free", "output", "message"),
    [
        ("detect", 0, "data/detections.zarr/manifest.json", "No space left on device"),
        ("pool", 32_000, "data/regions.zarr/manifest.json", "Error: The disk is full"),
        ("train", 32_000, "data/networks/snoc/weights.safetensors", "Error: The disk is full"),
    ],
    ids=["in DVC", "in the extraction cache", "in a checkpoint"],
)
def test_a_disk_that_fills_up(uninterrupted, small_disk, stage, free, output, message):
    workspace = uninterrupted.before(stage, small_disk)
    workspace.env["DVC_SITE_CACHE_DIR"] = str(small_disk.parent / "dvc site cache")
    # Python 3.11 itself keeps a .pyc file that a full disk cut short, as docs/running.md says.
    workspace.run("python", "-m", "compileall", "-q", "snoc", "pipeline")
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - free))
    errors = workspace.run("dvc", "repro", stage, fails=True).stderr
    assert message in errors
    assert "Traceback" not in errors

    (small_disk / "ballast").unlink()
    run_again(workspace, stage)
    uninterrupted.assert_same(workspace, output)


def test_two_runs_share_one_cache(uninterrupted, tmp_path):
    first, second = (uninterrupted.before("detect", tmp_path / name) for name in "ab")
    second.env["SNOC_CACHE_DIR"] = first.env["SNOC_CACHE_DIR"]
    with first.start("dvc", "repro", "train") as one, second.start("dvc", "repro", "train") as two:
        outputs = one.stdout.read(), two.stdout.read()
    assert (one.returncode, two.returncode) == (0, 0), outputs
    for workspace in (first, second):
        uninterrupted.assert_same(workspace, "data/networks/snoc/weights.safetensors")


def rot(path):
    """Flip a bit as a failing disk does, with no change of size, time or permissions."""
    before, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)
    path.chmod(before.st_mode)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_shard_that_rots_unseen_by_dvc_is_mended_by_the_named_command(uninterrupted, tmp_path):
    workspace = uninterrupted.before("end", tmp_path)
    workspace.run("dvc", "status")  # From now on DVC trusts the size and time of each file.
    (shard,) = filter(Path.is_file, workspace.folder.glob("data/regions.zarr/features/c/**/*"))
    cached = filter(Path.is_file, workspace.folder.glob(".dvc/cache/files/**/*"))
    (dvcs_copy,) = [path for path in cached if path.read_bytes() == shard.read_bytes()]
    rot(shard)
    rot(dvcs_copy)

    workspace.set({"prototypes": {"min_score": 0.6}})
    errors = workspace.run("dvc", "repro", "prototypes", fails=True).stderr
    (command,) = re.findall(r"data/regions.zarr is damaged.*\n *`(.*)`", errors)
    workspace.run(*command.split())
    uninterrupted.assert_same(workspace)
    workspace.run("dvc", "repro", "prototypes")
