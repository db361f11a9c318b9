"""What a running command says on standard error: progress, warnings and its last error."""

import errno
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from snoc.runtime.errors import SnocError

T = TypeVar("T")


def progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    """Show a count, a rate and the time left; sparingly when the output is a log file."""
    from tqdm import tqdm  # a fifth of the time of `snoc --help`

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
    except Exception as error:
        message = _full_disk(error)
        if not (message or isinstance(error, SnocError | OSError)):
            raise
        print(f"Error: {message or error}", file=sys.stderr)
        raise SystemExit(1) from None
    finally:
        logger.removeHandler(handler)


def _full_disk(error: BaseException | None) -> str | None:
    """Libraries hide a full disk behind errors of their own: torch's is "unexpected pos"."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return (
                f"The disk is full, so {error.filename or 'a file'} could not be written.\n"
                "Free some space, and run the command again: finished work is kept."
            )
        error = error.__cause__ or error.__context__
    return None
