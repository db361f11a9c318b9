"""Which objects each photo really shows, from a COCO instances file."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from pydantic import BaseModel, PositiveFloat, ValidationError

from snoc.language.lexicon import Lexicon, normalise
from snoc.runtime.errors import SnocError, first_few
from snoc.scene.detections import Floats

_WAY_OUT = "Set report.true_boxes to a COCO instances file of val and test, or leave it unused."


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: PositiveFloat
    height: PositiveFloat


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]  # left, top, width, height


class _Category(BaseModel):
    id: int | str
    name: str


class _Instances(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def true_areas(
    path: Path, photos: Sequence[str], labels: Sequence[int], lexicon: Lexicon
) -> Floats:
    """The largest box of each class, as a share of each photo, or 0 without one: (N, C)."""
    coco = _read(path)
    mentions = {c.id: lexicon.mention(normalise(c.name)) for c in coco.categories}
    label_of = {id: mention.label for id, mention in mentions.items() if mention}
    if unknown := [lexicon.names[label] for label in labels if label not in label_of.values()]:
        raise SnocError(f"{path} has no category for {first_few(unknown)}.\n{_WAY_OUT}")

    largest: dict[tuple[int | str, int | None], float] = defaultdict(float)
    for box in coco.annotations:
        key = box.image_id, label_of.get(box.category_id)
        largest[key] = max(largest[key], box.bbox[2] * box.bbox[3])
    areas = [
        [largest[image.id, label] / (image.width * image.height) for label in labels]
        for image in _entries(coco.images, photos, path)
    ]
    return np.array(areas, np.float32)


def _read(path: Path) -> _Instances:
    try:
        return _Instances.model_validate_json(path.read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{part!r}]" for part in fault["loc"][:3])
        raise SnocError(
            f"{path}{place} cannot be read as boxes: {fault['msg']}.\n{_WAY_OUT}"
        ) from None


def _entries(images: Sequence[_Image], photos: Sequence[str], path: Path) -> list[_Image]:
    """The image with each photo's very path, or else the only one with its last name."""
    namesakes = defaultdict(list)
    for image in images:
        namesakes[PurePosixPath(image.file_name).name].append(image)
    entries = {}
    for photo in photos:
        alike = namesakes[PurePosixPath(photo).name]
        entries[photo] = [image for image in alike if image.file_name == photo] or alike
    if lacking := [photo for photo in photos if len(entries[photo]) != 1]:
        raise SnocError(
            f"{path} lacks these photos, or has several of their name: "
            f"{first_few(lacking)}.\n{_WAY_OUT}"
        )
    return [entries[photo][0] for photo in photos]
