"""Filling the extraction cache, on this machine or on a Ray cluster.

Either way the stores are then read from the cache, so they cannot depend on who filled it.
"""

import os
from collections.abc import Iterable

from snoc.extraction.cached import Cached, Job
from snoc.runtime.console import progress

RAY_ADDRESS = "SNOC_RAY_ADDRESS"


def fill_cache(cached: Cached, jobs: Iterable[Job], label: str) -> None:
    missing = cached.missing(jobs)
    finished: Iterable[object]
    if missing and (address := os.environ.get(RAY_ADDRESS)):
        from snoc.extraction.cluster import run_on_ray

        finished = run_on_ray(address, cached, missing)
    else:
        finished = cached.run(missing)
    for _ in progress(finished, label, "photo", len(missing)):
        pass
