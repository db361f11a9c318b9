"""Timing one way of extracting, in a process of its own."""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

from snoc.datasets.photos import Photo

T = TypeVar("T")


class Measured(NamedTuple):
    start_up: float
    rate: float
    busy: float  # cores
    peak_mb: float
    size: int


def spread(items: list[T], count: int) -> list[T]:
    """One for the start-up and then `count`, from all over the list."""
    taken = min(count + 1, len(items))
    return [items[index * len(items) // taken] for index in range(taken)]


def measure(way: str, photos: list[Photo], folder: Path) -> Measured:
    os.environ["SNOC_CACHE_DIR"] = str(folder / f"{way}-cache")
    output, start = folder / way, time.perf_counter()
    output.mkdir(parents=True, exist_ok=True)
    if way == "baseline":
        from benchmarks.extraction import baseline

        extract = baseline.load()
    else:
        from benchmarks.extraction import stages

        extract = stages.load(way)
    extract(photos[:1], output)
    ready, cpu = time.perf_counter(), time.process_time()
    if len(photos) > 1:
        extract(photos[1:], output)
    seconds = time.perf_counter() - ready
    rate, busy = (len(photos) - 1) / seconds, (time.process_time() - cpu) / seconds
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    size = sum(path.stat().st_size for path in output.rglob("*") if path.is_file())
    return Measured(ready - start, rate, busy, peak, size)


def in_a_new_process(way: str, photos: list[Photo], folder: Path) -> Measured:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, way, photos, folder).result()
