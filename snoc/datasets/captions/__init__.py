"""Reading captions in the formats that people have them in."""

import gzip
import json
from pathlib import Path

from snoc.datasets.captions import coco
from snoc.datasets.captions.record import Columns, Malformed, Record, merge
from snoc.errors import SnocError

__all__ = ["Columns", "Record", "read_captions"]


def read_captions(path: Path, columns: Columns = Columns()) -> list[Record]:  # noqa: B008
    """One record a photo, in the file's order."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            return merge(coco.read(json.load(file), columns))
    except (Malformed, OSError, ValueError, KeyError, TypeError) as error:
        raise SnocError(f"{path} cannot be read as COCO captions: {error}") from None
