import os
import time

import numpy as np
import pytest
from typer.testing import CliRunner

from snoc.cli.app import app
from snoc.store.cache import ExtractionCache

OLD, NEW = {"backend": "detr", "size": 480, "runtime": "torch-fp32"}, {"backend": "colours"}


def snoc_cache(*options):
    output = CliRunner().invoke(app, ["cache", *options], catch_exceptions=False).stdout
    return [" ".join(line.split()) for line in output.splitlines()]


@pytest.fixture(autouse=True)
def _filled(cache_dir):
    ExtractionCache(OLD).put("ab12", {"values": np.zeros(2_000_000, np.uint8)})
    for path in cache_dir.rglob("*"):
        os.utime(path, (time.time() - 40.5 * 86400,) * 2)
    ExtractionCache(NEW).put("ab12", {"values": np.zeros(500_000, np.uint8)})


def test_it_lists_each_extractor_with_its_size_and_last_use(cache_dir):
    assert snoc_cache() == [
        "2.0 MB used 40 days ago extraction detr 480 torch-fp32",
        "0.5 MB used 0 days ago extraction colours",
        f"2.5 MB in {cache_dir}",
    ]


def test_pruning_removes_what_is_unused():
    assert snoc_cache("--prune", "30")[-1] == "2.0 MB freed"
    assert ["ab12" in ExtractionCache(fingerprint) for fingerprint in (OLD, NEW)] == [False, True]


def test_reading_counts_as_use():
    ExtractionCache(OLD).get("ab12")
    assert snoc_cache("--prune", "30")[-1] == "0.0 MB freed"


def test_pruning_everything_leaves_what_is_not_snocs(cache_dir):
    (own := cache_dir / "downloads" / "holiday").mkdir(parents=True)
    assert snoc_cache("--prune", "0")[-1] == "2.5 MB freed"
    assert own.exists()


def test_a_download_that_workspaces_may_link_to_goes_only_with_everything(cache_dir):
    (download := cache_dir / "downloads" / ("a" * 20)).mkdir(parents=True)
    os.utime(download, (0, 0))
    snoc_cache("--prune", "30")
    assert download.exists()
    snoc_cache("--prune", "0")
    assert not download.exists()
