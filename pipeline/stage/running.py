"""Running a stage: checked parameters in, and one message out if it fails."""

import gc
from collections.abc import Callable
from pathlib import Path

from pipeline.stage.watchdog import end_with_dvc
from snoc.runtime.console import reporting
from snoc.runtime.errors import DamagedError, SnocError
from snoc.workspace.params import Params as Params
from snoc.workspace.params import load_params

# Scripts import this module before torch, whose import makes a million objects and no garbage.
gc.set_threshold(100_000)


def run(main: Callable[[Params], None]) -> None:
    """All parameters are checked, so that a mistake in a late one stops the first stage."""
    end_with_dvc()
    with reporting():
        try:
            main(load_params(Path("params.yaml")))
        except DamagedError as error:
            raise SnocError(f"{error}\n`{_mending(error.path)}` makes it again.") from None
    gc.freeze()  # or Python would search all those objects once more as it exits


def _mending(path: Path) -> str:
    """Not a checkout: DVC trusts a file whose size and time are unchanged, and its own copy."""
    from dvc.repo import Repo

    for output in Repo().index.outs:
        if path.absolute().is_relative_to(output.fs_path):
            return f"dvc repro --force --single-item {output.stage.addressing}"
    return "dvc repro --force"
