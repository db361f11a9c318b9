"""A stage ends with its DVC and never before it, whichever shell and wrapper stand between them."""

import shutil

import pytest

from tests.pipeline.imports import ROOT
from tests.pipeline.workspace import Workspace

STAGE = """
import os, time
from pipeline.stage.running import run

def main(params):
    time.sleep(1)
    print("Working", flush=True)
    time.sleep(float(os.environ["WORK_SECONDS"]))
    print("Finished")

print("Importing", flush=True)
while not os.path.exists("imported"):
    time.sleep(0.05)
run(main)
"""

# DVC starts a command with $SHELL, or else /bin/sh. Bash makes way for it; Debian's sh stays.
LAUNCHES = {
    "bash": ("bash", "python stage.py"),
    "no SHELL": (None, "python stage.py"),
    "two commands": ("bash", "python stage.py && echo"),
    "a group of its own": ("bash", "timeout 600 python stage.py"),
}


@pytest.fixture(params=LAUNCHES)
def workspace(request, tmp_path):
    shell, command = LAUNCHES[request.param]
    if command.startswith("timeout") and not shutil.which("timeout"):
        pytest.skip("timeout is not installed")
    workspace = Workspace(tmp_path / "work")
    workspace.folder.mkdir()
    workspace.env |= {"PYTHONPATH": str(ROOT), "WORK_SECONDS": "30"}
    workspace.env.pop("SHELL", None)
    if shell:
        workspace.env["SHELL"] = shutil.which(shell)
    shutil.copy(ROOT / "params.yaml", workspace.folder)
    (workspace.folder / "stage.py").write_text(STAGE)
    (workspace.folder / "dvc.yaml").write_text(f"stages: {{work: {{cmd: '{command}'}}}}")
    workspace.run("dvc", "init", "--no-scm")
    return workspace


def wait_for(word, job):
    assert any(line.startswith(word) for line in job.stdout)


def test_a_stage_ends_when_dvc_is_killed(workspace):
    (workspace.folder / "imported").touch()
    with workspace.start("dvc", "repro") as dvc:
        wait_for("Working", dvc)
        dvc.kill()
        assert "Finished" not in dvc.stdout.read()


@pytest.mark.parametrize("workspace", ["bash", "no SHELL", "two commands"], indirect=True)
def test_a_stage_does_not_begin_if_dvc_was_killed_during_its_imports(workspace):
    with workspace.start("dvc", "repro") as dvc:
        wait_for("Importing", dvc)
        dvc.kill()
        dvc.wait()
        (workspace.folder / "imported").touch()
        assert "Finished" not in dvc.stdout.read()


def test_a_run_outlives_the_shell_that_put_it_in_the_background(workspace):
    workspace.env |= {"WORK_SECONDS": "1", "DVC_STAGE": "one of another pipeline"}
    (workspace.folder / "imported").touch()
    with workspace.start("sh", "-c", "dvc repro & wait") as shell:
        wait_for("Working", shell)
        shell.kill()
        assert "Finished" in shell.stdout.read()
