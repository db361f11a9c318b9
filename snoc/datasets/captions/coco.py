"""COCO's format: a list of images, and a list of annotations that point at them."""

from collections.abc import Iterator

from snoc.datasets.captions.document import Entry, entries, group, identifier, required
from snoc.datasets.captions.record import (
    FLAGGED,
    FLAGS,
    Columns,
    LeftOut,
    Malformed,
    Part,
    Record,
    as_captions,
    as_file,
    is_set,
)


def read(document: Entry, columns: Columns) -> Iterator[Part]:
    known = set()
    for where, image in entries(document, "images"):
        image_id = identifier(image, "id", where)
        known.add(str(image_id))
        file = as_file(image.get("file_name"), f"{where}.file_name")
        yield Record(image_id, file, (), group=group(image, columns.group, where))
    for where, annotation in entries(document, "annotations"):
        if "caption" not in annotation and "bbox" in annotation:
            raise Malformed(
                f"{where} is a box without a caption. COCO's captions are in captions_*.json."
            )
        image_id = identifier(annotation, "image_id", where)
        if str(image_id) not in known:
            raise Malformed(
                f"{where} is about the image {image_id!r}, which 'images' does not list. "
                "Add the image, or remove the annotation."
            )
        if any(is_set(annotation[flag]) for flag in FLAGS if flag in annotation):
            yield LeftOut(FLAGGED, where)
        else:
            yield Record(image_id, None, as_captions(required(annotation, "caption", where), where))
