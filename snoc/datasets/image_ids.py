"""The ids that a COCO or nocaps file gives its photos. It need not have captions."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, StrictInt, StrictStr, ValidationError

from snoc.datasets.paths import resolve
from snoc.runtime.errors import SnocError, first_few


class _Image(BaseModel):
    id: StrictInt | StrictStr
    file_name: str


class _Listing(BaseModel):
    images: list[_Image]


def image_ids(files: Sequence[Path], path: Path) -> dict[Path, int | str]:
    try:
        images = _Listing.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8)).images
    except ValidationError as error:
        raise SnocError(
            f"{path} should list `images` with their `id` and `file_name`, as COCO's and nocaps' "
            f"files do: {error.errors()[0]['msg']}."
        ) from None
    found = resolve([file.as_posix() for file in files], [image.file_name for image in images])
    places = dict(zip(files, found, strict=True))
    if unlisted := [file for file in files if len(places[file]) != 1]:
        raise SnocError(f"{path} has no id of its own for {first_few(unlisted)}.")
    return {file: images[place].id for file, [place] in places.items()}
