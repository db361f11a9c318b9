"""Karpathy's `dataset_*.json`: each image holds its sentences and names its split."""

from collections.abc import Iterator

from snoc.datasets.captions.document import Entry, entries, group, identifier, required
from snoc.datasets.captions.record import Columns, Record, as_captions, as_file, as_split


def recognises(document: Entry) -> bool:
    return "annotations" not in document and any(
        "sentences" in image and "filename" in image for _, image in entries(document, "images")
    )


def read(document: Entry, columns: Columns) -> Iterator[Record]:
    for where, image in entries(document, "images"):
        parts = image.get("filepath"), identifier(image, "filename", where)
        file = "/".join(name for part in parts if (name := as_file(part, where)))
        sentences = [required(s, "raw", at) for at, s in entries(image, "sentences", where)]
        yield Record(
            # "imgid" only numbers the entries: no split list or results file refers to it.
            identifier(image, "cocoid", where) if "cocoid" in image else file,
            file,
            as_captions(sentences, where),
            as_split(image.get("split"), where),
            group(image, columns.group, where),
        )
