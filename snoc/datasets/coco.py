"""The photos and boxes of a file in COCO's format."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from snoc.datasets.folders import resolve
from snoc.runtime.errors import SnocError, first_few

T = TypeVar("T")
Id = int | str
Frame = Literal["stored", "upright"]  # the pixels that boxes were drawn on


class Box(BaseModel):
    image_id: Id
    category_id: Id
    bbox: tuple[float, float, float, float]  # left, top, width and height, in pixels
    score: float = 1
    iscrowd: bool | None = False
    attributes: object = None

    @property
    def is_crowd(self) -> bool:
        """CVAT, which is known by its attribute `occluded`, marks every mask as a crowd."""
        is_cvats = isinstance(self.attributes, dict) and "occluded" in self.attributes
        return bool(self.iscrowd) and not is_cvats


class Listed(BaseModel):
    id: Id
    file_name: str
    width: NonNegativeInt | None = None
    height: NonNegativeInt | None = None
    boxes_on: Frame | None = None


class _Category(BaseModel):
    id: Id
    name: str


class _Listing(BaseModel):
    images: list[Listed]
    boxes_on: Frame | None = None


class _Index(_Listing):
    categories: list[_Category]


class _Instances(_Index):
    annotations: list[Box]


class Boxes(NamedTuple):
    classes: dict[Id, str]  # in the order of their ids
    images: list[Listed]
    boxes: dict[Id, list[Box]]  # of every image, by its id


def read_boxes(path: Path, index: Path | None = None) -> Boxes:
    """True boxes, or a detector's results with the `index` that names their photos and classes."""
    if index and _content(path).lstrip().startswith(b"["):
        coco, annotations = read_as(index, _Index, "boxes"), read_as(path, list[Box], "boxes")
    else:
        coco = instances = read_as(path, _Instances, "boxes")
        annotations = instances.annotations
    categories = sorted(coco.categories, key=lambda c: (isinstance(c.id, str), c.id))
    classes = {category.id: category.name for category in categories}
    boxes: dict[Id, list[Box]] = {image.id: [] for image in coco.images}
    for box in annotations:
        for key, known in ("image_id", boxes), ("category_id", classes):
            if getattr(box, key) not in known:
                raise SnocError(f"A box in {path} has the unknown {key} {getattr(box, key)!r}.")
        boxes[box.image_id].append(box)
    for image in coco.images:
        image.boxes_on = image.boxes_on or coco.boxes_on
    return Boxes(classes, coco.images, boxes)


def image_ids(files: Sequence[Path], path: Path) -> dict[Path, Id]:
    """The ids that a COCO or nocaps file gives these photos. It need not have captions."""
    images = read_as(path, _Listing, "`images` with their `id` and `file_name`").images
    found = resolve([file.as_posix() for file in files], [image.file_name for image in images])
    places = dict(zip(files, found, strict=True))
    if unlisted := [file for file in files if len(places[file]) != 1]:
        raise SnocError(f"{path} has no id of its own for {first_few(unlisted)}.")
    return {file: images[place].id for file, [place] in places.items()}


def _content(path: Path) -> bytes:
    return path.read_bytes().removeprefix(BOM_UTF8)


def read_as(path: Path, kind: type[T], wanted: str) -> T:
    """`wanted` is what a message calls that `kind` of content."""
    try:
        return TypeAdapter(kind).validate_json(_content(path))
    except OSError as error:
        raise SnocError(f"{path} cannot be read as {wanted}: {error.strerror}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][:3])) or "its content"
        cause = f"{place}: {fault['msg']}"
        raise SnocError(f"{path} does not hold {wanted} in COCO format ({cause}).") from None
