"""A model's captions: in COCO's results format, or as any other output of `snoc caption`."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, StrictInt, StrictStr, TypeAdapter, ValidationError

from snoc.datasets.captions import read_captions
from snoc.runtime.errors import SnocError, first_few
from snoc.store.files import write_json

Id = TypeVar("Id", bound=int | str)


class _Result(BaseModel):
    image_id: StrictInt | StrictStr
    caption: StrictStr


def read_results(path: Path) -> dict[str, str]:
    """Each photo's caption. Ids come back as text, so that 42 and "42" are one photo."""
    if path.is_dir() or path.suffix.lower() in (".csv", ".jsonl"):
        records = read_captions(path)
        results = [(str(photo.id), text) for photo in records for text in photo.captions or [""]]
    else:
        results = _coco_results(path)
    if not results:
        raise SnocError(f"{path} holds no caption, so there is nothing to score.")
    counts = Counter(id for id, _ in results)
    if repeated := [id for id, count in counts.items() if count > 1]:
        raise SnocError(
            f"{path} has more than one caption for these image ids: {first_few(repeated)}.\n"
            "Keep one caption a photo."
        )
    return dict(results)


def _coco_results(path: Path) -> list[tuple[str, str]]:
    try:
        content = path.read_bytes().removeprefix(BOM_UTF8)
        results = TypeAdapter(list[_Result]).validate_json(content)
    except OSError as error:
        raise SnocError(f"{path} cannot be read as results: {error.strerror}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{part!r}]" for part in fault["loc"][:2])
        raise SnocError(
            f"{path}{place} cannot be read as results: {fault['msg']}.\n"
            'COCO results are a list such as [{"image_id": 42, "caption": "a red bus"}].'
        ) from None
    return [(str(result.image_id), result.caption) for result in results]


def write_results(path: Path, captions: Mapping[Id, str]) -> None:
    """Ids must be those of the annotations file: the servers want COCO's and nocaps' numbers."""
    write_json(path, [{"image_id": id, "caption": text} for id, text in captions.items()], indent=0)
