"""Running a stage: checked parameters in, and one message out if it fails."""

from collections.abc import Callable
from pathlib import Path

from snoc.runtime.console import reporting
from snoc.runtime.errors import DamagedError, SnocError
from snoc.workspace.params import Params as Params
from snoc.workspace.params import load_params


def run(main: Callable[[Params], None]) -> None:
    """All parameters are checked, so that a mistake in a late one stops the first stage."""
    with reporting():
        try:
            main(load_params(Path("params.yaml")))
        except DamagedError as error:
            raise SnocError(
                f"{error}\n`dvc checkout --force` restores it from DVC's cache; failing that, "
                "`dvc repro --force` makes it again."
            ) from None
