import re
import subprocess
import sys

import snoc


def run(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "snoc", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def test_help_waits_for_no_heavy_library():
    imported = set(re.findall(r"\| +(\w+)$", run("--help").stderr, re.MULTILINE))
    assert "typer" in imported
    assert not imported & {"PIL", "dvc", "numpy", "rich", "torch", "tqdm", "zarr"}


def test_version():
    assert run("--version").stdout == f"snoc {snoc.__version__}\n"
