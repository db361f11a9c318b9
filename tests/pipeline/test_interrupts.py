import subprocess
import sys

import pytest

from tests.conftest import ROOT

CTRL_C = "signal.raise_signal(signal.SIGINT)"


@pytest.mark.parametrize(
    "script",
    [CTRL_C, f"from pipeline.stage.running import run; run(lambda params: {CTRL_C})"],
    ids=["importing", "working"],
)
def test_ctrl_c_ends_a_stage_without_a_traceback(script):
    # A test run that was started in the background hands down a SIGINT that is ignored.
    start = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"import signal, pipeline.stage; {start}; {script}"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (ended.stderr, ended.returncode != 0) == ("Interrupted.\n", True)
