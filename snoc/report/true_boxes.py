"""Which objects each photo really shows, from a COCO instances file."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from pydantic import BaseModel, ValidationError

from snoc.errors import SnocError, first_few
from snoc.language.lexicon import Lexicon, normalise
from snoc.report.run import Mask

_WAY_OUT = "Set report.true_boxes to a COCO instances file of the test photos, or leave it unused."


class _Image(BaseModel):
    id: int | str
    file_name: str


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str


class _Category(BaseModel):
    id: int | str
    name: str


class _Instances(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def shown_objects(
    path: Path, photos: Sequence[str], labels: Sequence[int], lexicon: Lexicon
) -> Mask:
    """Whether each photo, by its file name, has a box of each class: (N, C). A crowd counts."""
    coco = _read(path)
    mentions = {c.id: lexicon.mention(normalise(c.name)) for c in coco.categories}
    label_of = {id: mention.label for id, mention in mentions.items() if mention}
    if unknown := [lexicon.names[label] for label in labels if label not in label_of.values()]:
        raise SnocError(f"{path} has no category for {first_few(unknown)}.\n{_WAY_OUT}")

    shown: dict[int | str, set[int | None]] = defaultdict(set)
    for box in coco.annotations:
        shown[box.image_id].add(label_of.get(box.category_id))
    ids = _image_ids(coco.images, photos, path)
    return np.array([[label in shown[id] for label in labels] for id in ids], bool)


def _read(path: Path) -> _Instances:
    try:
        return _Instances.model_validate_json(path.read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{part!r}]" for part in fault["loc"][:3])
        raise SnocError(
            f"{path}{place} cannot be read as boxes: {fault['msg']}.\n{_WAY_OUT}"
        ) from None


def _image_ids(images: Sequence[_Image], photos: Sequence[str], path: Path) -> list[int | str]:
    """Of the entry with each photo's very path, or else of the only one with its last name."""
    namesakes = defaultdict(list)
    for image in images:
        namesakes[PurePosixPath(image.file_name).name].append(image)
    entries = {}
    for photo in photos:
        alike = namesakes[PurePosixPath(photo).name]
        entries[photo] = [image for image in alike if image.file_name == photo] or alike
    if lacking := [photo for photo in photos if len(entries[photo]) != 1]:
        raise SnocError(
            f"{path} lacks these test photos, or has several of their name: "
            f"{first_few(lacking)}.\n{_WAY_OUT}"
        )
    return [entries[photo][0].id for photo in photos]
