"""Ending a stage whose DVC was killed, or it would write into the outputs of the next run.

Linux's signal for a parent's death would not do: a shell may stand between, and macOS has none.
"""

import os
import signal
import time
from contextlib import suppress
from threading import Thread

import psutil


def end_with_dvc() -> None:
    if "DVC_STAGE" in os.environ and os.name == "posix":
        Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    with suppress(psutil.NoSuchProcess, ProcessLookupError):
        command = _started_by_dvc()
        parent = command.ppid()
        # If DVC is dead already, the parent is a foster one, from outside DVC's process group.
        if os.getpgid(command.pid) in (os.getpgid(parent), command.pid):
            while command.ppid() == parent:
                time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGKILL)


def _started_by_dvc() -> psutil.Process:
    """This process, or the shell or wrapper above it. Some shells stay, as Debian's `sh` does."""
    process = psutil.Process()
    while parent := process.parent():
        environment = parent.as_dict(["environ"], ad_value={})["environ"]
        if environment.get("DVC_STAGE") != os.environ["DVC_STAGE"]:
            break
        process = parent
    return process
