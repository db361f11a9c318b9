"""What a running command says on standard error: progress, warnings and its last error."""

import errno
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from traceback import clear_frames
from typing import TextIO, TypeVar

from snoc.runtime.errors import SnocError

T = TypeVar("T")


def progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    """Show a count, a rate and the time left; sparingly when the output is a log file."""
    from tqdm import tqdm  # a fifth of the time of `snoc --help`

    interval = 0.2 if sys.stderr.isatty() else 15.0
    bar: Iterable[T] = tqdm(items, label, total, unit=unit, mininterval=interval, delay=1)
    return bar


def say(line: str, file: TextIO) -> None:
    """Print at once, and on a terminal above the progress bar and not into it."""
    from tqdm import tqdm

    with tqdm.external_write_mode(file) if file.isatty() else nullcontext():
        print(line, file=file, flush=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage(), sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    """Print the library's log, and turn a failure that the user can mend into one message."""
    handler, logger = _Handler(), logging.getLogger("snoc")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    except Exception as error:
        message = _full_disk(error)
        if not (message or isinstance(error, SnocError | OSError)):
            raise
        clear_frames(error.__traceback__)  # This closes the progress bars, which ends their line.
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
