"""COCO's format: a list of images, and a list of annotations that point at them."""

from collections.abc import Iterator
from typing import Any

from snoc.datasets.captions.record import Columns, Malformed, Record, clean


def read(document: dict[str, Any], columns: Columns) -> Iterator[Record]:
    known = set()
    for image in document["images"]:
        known.add(str(image["id"]))
        yield Record(image["id"], image.get("file_name"), ())
    for index, annotation in enumerate(document["annotations"]):
        if str(annotation["image_id"]) not in known:
            raise Malformed(f"annotations[{index}] names an image that is not among the images.")
        yield Record(
            annotation["image_id"], None, clean(annotation["caption"], f"annotations[{index}]")
        )
