"""Filling the extraction cache on a Ray cluster.

The nodes read the workspace and the photos, and write the cache, at the paths that they have here.
Only the names of photos travel through Ray.
"""

import logging
import os
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snoc.extraction.cached import Cached, Job
from snoc.runtime.device import has_gpu
from snoc.runtime.errors import SnocError
from snoc.runtime.installed import PACKAGE
from snoc.store.cache import cache_dir

PHOTOS_A_TASK = {"CPU": 16, "GPU": 1024}
# A GPU's task reserves no CPU: Ray would wait for ever on nodes that have fewer than it asks for.
RESOURCES = {"CPU": {"num_cpus": 1}, "GPU": {"num_gpus": 1, "num_cpus": 0}}
THREADS_A_GPU = 4  # that decode its photos
RETRIES = 5  # of a task whose worker or node has died
PATIENCE = 90  # seconds: NFS remembers for up to a minute that a file was absent

_loaded: dict[Path, Cached] = {}  # in a worker, which keeps its network from task to task


def run_on_ray(address: str, cached: Cached, jobs: Sequence[Job]) -> Iterator[Job]:
    """Each job once it is in the cache, in any order.

    The workers use this machine's kind of device, which is part of the fingerprint.
    """
    device = "GPU" if has_gpu() else "CPU"
    with _connected(address) as ray:
        if device not in ray.cluster_resources():
            logging.getLogger(__name__).warning(f"Waiting for a {device} to join the Ray cluster.")
        # Without max_calls, a worker that has a GPU would exit after each task.
        remote = ray.remote(**RESOURCES[device], max_retries=RETRIES, max_calls=0)(_work)
        extractor, size = ray.put(cached), PHOTOS_A_TASK[device]
        parts = (jobs[start : start + size] for start in range(0, len(jobs), size))
        tasks = {remote.remote(Path.cwd(), extractor, part): part for part in parts}
        while tasks:
            [finished], _ = ray.wait(list(tasks))
            _raise_failure(ray, finished)
            if not _arrives(cached, part := tasks.pop(finished)):
                raise SnocError(
                    f"What the Ray workers write to {cached.cache.folder} does not arrive here. "
                    "Set SNOC_CACHE_DIR to a folder that all nodes mount at the same path."
                )
            yield from part


def _arrives(cached: Cached, jobs: Sequence[Job]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while cached.missing(jobs) and time.monotonic() < deadline:
        time.sleep(1)
    return not cached.missing(jobs)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise SnocError(
            "SNOC_RAY_ADDRESS is set, but Ray is not installed. In a clone of snoc, run "
            '`pip install ".[ray]"`.'
        ) from None
    # A workspace has its own copy of the code, which may differ from the one installed.
    env = {"PYTHONPATH": str(PACKAGE.parent)}
    env["SNOC_CACHE_DIR"] = str(cache_dir().absolute())
    if has_gpu():
        env["OMP_NUM_THREADS"] = str(THREADS_A_GPU)
    else:  # Ray does not hide a node's GPUs from a task that asks for none.
        env["CUDA_VISIBLE_DEVICES"] = ""
    try:
        if address != "auto":  # Ray itself would try for minutes.
            host, _, port = address.rpartition(":")
            if not (host and port.isdecimal()):
                raise ValueError("it is neither HOST:PORT nor auto")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, runtime_env={"env_vars": env}, logging_level=logging.ERROR)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        raise SnocError(
            f"No Ray cluster can be used at {address}: {str(error).splitlines()[0]}\n"
            "Start one with `ray start --head`, or unset SNOC_RAY_ADDRESS to extract here."
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def _raise_failure(ray: Any, task: Any) -> None:
    try:
        ray.get(task)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, SnocError | OSError):
            raise SnocError(
                f"On a Ray worker: {error.cause}\n"
                "All nodes must see the workspace, the photos and the cache at the same paths."
            ) from None
        raise
    except ray.exceptions.RayError as error:
        raise SnocError(
            f"Ray has given up a task: {str(error).splitlines()[0]}\n"
            "What is done is cached, so running again goes on from there."
        ) from None


def _work(workspace: Path, cached: Cached, jobs: Sequence[Job]) -> None:
    os.chdir(workspace)
    cached = _loaded.setdefault(cached.cache.folder, cached)
    cached.fill(jobs)  # A task that is tried again skips what is done.
