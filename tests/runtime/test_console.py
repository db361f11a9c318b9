from pathlib import Path

import pytest
import torch

from snoc.runtime.console import progress, reporting
from snoc.runtime.errors import SnocError


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is full")
def test_a_full_disk_is_named_even_where_a_library_hides_it(capsys):
    with pytest.raises(SystemExit), reporting(), Path("/dev/full").open("wb") as file:
        torch.save(torch.zeros(100_000), file)
    assert capsys.readouterr().err.startswith("Error: The disk is full")


def test_an_error_under_a_progress_bar_has_the_last_line_to_itself(capsys):
    def work():
        bar = progress([1], "teach", "object")
        bar.delay = 0  # as if it had run long enough to be shown
        bar.refresh()
        steps = iter(bar)
        raise SnocError(f"Step {next(steps)} failed.")

    with pytest.raises(SystemExit), reporting():
        work()
    before, last = capsys.readouterr().err.rstrip().rsplit("\n", 1)
    assert ("teach" in before, last) == (True, "Error: Step 1 failed.")


def test_a_bug_keeps_its_traceback():
    with pytest.raises(KeyError), reporting():
        raise KeyError("a bug")
