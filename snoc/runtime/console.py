"""What a running command says on standard error: progress, warnings and its last error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

from snoc.runtime.errors import SnocError

T = TypeVar("T")


def progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    """Show a count, a rate and the time left; sparingly when the output is a log file."""
    interval = 0.2 if sys.stderr.isatty() else 15.0
    bar: Iterable[T] = tqdm(items, label, total, unit=unit, mininterval=interval, delay=1)
    return bar


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        return prefix + record.getMessage()


@contextmanager
def reporting() -> Iterator[None]:
    """Print the library's log, and turn a failure that the user can mend into one message."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger = logging.getLogger("snoc")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    except (SnocError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
    finally:
        logger.removeHandler(handler)
