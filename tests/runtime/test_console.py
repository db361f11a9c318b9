import errno
import logging
import os
import sys
from pathlib import Path

import pytest
import torch

from snoc.runtime.console import progress, reporting, say
from snoc.runtime.errors import SnocError, first_few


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


FORGED = "a\x1b[2J\nError: b\r\u202e\udc9b.jpg"
SHOWN = r"a\x1b[2J\nError: b\r\u202e\udc9b.jpg"


def test_a_name_neither_steers_the_terminal_nor_starts_a_line(capsys, monkeypatch):
    # pytest would keep the raw record, and its workers cannot send a surrogate.
    monkeypatch.setattr(logging.getLogger("snoc"), "propagate", False)
    say(f"{FORGED}: a café, 猫 👩\u200d🚀", sys.stdout)
    with reporting():
        logging.getLogger("snoc.test").warning(f"Skipped {FORGED}")
    with pytest.raises(SystemExit), reporting():
        raise SnocError(f"These are missing: {first_few([FORGED])}")
    assert capsys.readouterr() == (
        f"{SHOWN}: a café, 猫 👩\u200d🚀\n",
        f"Warning: Skipped {SHOWN}\nError: These are missing: {SHOWN}\n",
    )


def test_only_the_first_line_of_an_error_starts_at_the_margin(capsys):
    with pytest.raises(SystemExit), reporting():
        raise SnocError(f"No {FORGED}")
    assert capsys.readouterr().err == "Error: No a\\x1b[2J\n  Error: b\\r\\u202e\\udc9b.jpg\n"


def test_ctrl_c_ends_with_one_word(capsys):
    with pytest.raises(SystemExit) as end, reporting():
        raise KeyboardInterrupt
    assert (end.value.code, capsys.readouterr().err) == (130, "Interrupted.\n")


def test_a_limit_on_file_size_is_named_even_where_a_library_hides_it(capsys, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(SystemExit), reporting(), (tmp_path / "a.pt").open("wb") as file:
            torch.save(torch.zeros(100_000), file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    first, second = capsys.readouterr().err.splitlines()
    assert first.startswith("Error: The limit on a file's size was reached")
    assert "ulimit -f" in second


@pytest.mark.parametrize("code", [errno.EACCES, errno.EROFS])
def test_a_cache_or_a_file_that_is_read_only_gets_a_way_out(capsys, cache_dir, code):
    """The errors are made here, since no permission stops root."""
    for file in cache_dir / "a.npz", "out.json":
        with pytest.raises(SystemExit), reporting():
            raise OSError(code, os.strerror(code), str(file))
    assert capsys.readouterr().err.splitlines() == [
        f"Error: The cache {cache_dir} cannot be used: {os.strerror(code)} ({cache_dir}/a.npz).",
        "  Set SNOC_CACHE_DIR to a folder that you can write to.",
        f"Error: out.json cannot be used: {os.strerror(code)}.",
        "  Change its permissions or its folder's, or choose another place.",
    ]
