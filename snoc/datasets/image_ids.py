"""The ids that a COCO or nocaps file gives its photos. It need not have captions."""

from pathlib import Path, PurePosixPath

from pydantic import BaseModel, StrictInt, StrictStr, ValidationError

from snoc.runtime.errors import SnocError


class _Image(BaseModel):
    id: StrictInt | StrictStr
    file_name: str


class _Listing(BaseModel):
    images: list[_Image]


def read_image_ids(path: Path) -> dict[str, int | str]:
    """By the last part of each photo's file name."""
    try:
        images = _Listing.model_validate_json(path.read_bytes()).images
    except ValidationError as error:
        raise SnocError(
            f"{path} should list `images` with their `id` and `file_name`, as COCO's and nocaps' "
            f"files do: {error.errors()[0]['msg']}."
        ) from None
    return {PurePosixPath(image.file_name).name: image.id for image in images}
