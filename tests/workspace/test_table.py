from dataclasses import replace

import pytest

from snoc.runtime.errors import SnocError
from snoc.workspace.table import Run, markdown


def run(seed, size, f1):
    scores = {"snoc.test.f1": f1, "snoc.test.intervals.f1": [40.04, 61.0]}
    return Run({"seed": seed, "memory.size": size, "memory.leave_out": []}, scores)


def test_seeds_share_a_row_and_a_single_run_has_its_interval():
    runs = [run(0, 4, 60), run(0, 6, 50), run(1, 4, 62), run(2, 4, 64), run(0, 0, None)]
    assert markdown(runs, ["snoc.test.f1"]).splitlines() == [
        "| Setting | Seeds | snoc.test.f1 |",
        "| --- | --- | --- |",
        "| baseline | 3 | 62.0 ± 2.0 |",
        "| `memory.size=6` | 1 | 50.0 (40.0 to 61.0) |",
        "| `memory.size=0` | 1 | - |",
    ]


def test_a_repeated_run_is_not_a_second_seed():
    assert "| baseline | 1 | 60.0 (" in markdown([run(0, 4, 60)] * 2, ["snoc.test.f1"])


def test_a_commit_with_the_same_parameters_and_other_scores_has_its_own_row():
    table = markdown([run(0, 4, 60), replace(run(0, 4, 50), revision="v2")], ["snoc.test.f1"])
    assert "| baseline | 1 | 60.0 (" in table
    assert "| baseline at v2 | 1 | 50.0 (" in table


def test_an_unknown_score_is_named():
    with pytest.raises(SnocError, match=r"snoc\.f1\. Did you mean 'snoc\.test\.f1'"):
        markdown([run(0, 4, 60)], ["snoc.f1"])
