from pathlib import Path

import pytest
import torch

from snoc.runtime.console import reporting


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's device that is full")
def test_a_full_disk_is_named_even_where_a_library_hides_it(capsys):
    with pytest.raises(SystemExit), reporting(), Path("/dev/full").open("wb") as file:
        torch.save(torch.zeros(100_000), file)
    assert capsys.readouterr().err.startswith("Error: The disk is full")


def test_a_bug_keeps_its_traceback():
    with pytest.raises(KeyError), reporting():
        raise KeyError("a bug")
