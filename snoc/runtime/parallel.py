"""Work on several cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8  # More would only wait for the interpreter's lock.


def cores() -> int:
    """How many this process may use. Like torch it obeys OMP_NUM_THREADS, which Ray sets."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return allowed_cores()


@cache
def allowed_cores() -> int:
    """By the process's affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def ahead(function: Callable[[T], R], items: Iterable[T], lead: int = 8) -> Iterator[R]:
    """`map` on threads, which keep `lead` results ready for whoever reads them."""
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(min(cores(), MOST_THREADS)) as threads:
        for item in items:
            pending.append(threads.submit(function, item))
            if len(pending) > lead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
