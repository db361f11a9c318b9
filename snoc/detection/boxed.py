"""The photos of a COCO file with their boxes, and a detector's average precision on them."""

import io
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from snoc.datasets.coco import Listed
from snoc.datasets.folders import resolve
from snoc.datasets.photos import Photo
from snoc.detection.roboflow import on_its_original, originals
from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError, first_few
from snoc.scene.detections import Detections
from snoc.vision.detectors.coco import CocoBoxes
from snoc.vision.params import DetectorParams

log = logging.getLogger(__name__)


class Boxed(NamedTuple):
    photo: Photo
    things: Detections
    crowds: Detections  # where a detection is neither right nor wrong


def read_boxed(
    path: Path, photos: Sequence[Photo], judged: Collection[str], skip: bool
) -> tuple[list[str], list[Boxed], list[Boxed]]:
    """The classes that can be learnt, the photos to learn them from, and those to judge on.

    `judged` holds hashes, so it covers copies too. A listed photo counts even if it has no box.
    """
    source = CocoBoxes(DetectorParams(backend="coco", boxes=path))
    boxed = []
    for listed, photo in progress(_matched(source.file.images, photos, skip), "boxes", "photo"):
        image = photo.open()
        if originals([listed.file_name], [photo.name])[0]:
            listed = on_its_original(listed, image, path.parent)
        parts = (source.placed(listed, image, photo.name, crowds) for crowds in (False, True))
        boxed.append(Boxed(photo, *map(_with_an_area, parts)))
    listed_names = source.classes
    free = [each for each in boxed if each.photo.sha256 not in judged]
    if not (shown := {listed_names[label] for each in free for label in each.things.labels}):
        raise SnocError(f"{path} has no box on a photo outside val and test. Add some.")

    # The classes that cannot be learnt come last, and count against the detector.
    names = sorted(dict.fromkeys(listed_names), key=lambda name: name not in shown)
    labels = np.array([*map(names.index, listed_names)])
    for found in (part for each in boxed for part in (each.things, each.crowds)):
        found.labels[:] = labels[found.labels]
    return names[: len(shown)], free, [each for each in boxed if each.photo.sha256 in judged]


def _matched(
    images: Sequence[Listed], photos: Sequence[Photo], skip: bool
) -> list[tuple[Listed, Photo]]:
    paths = [f"{Path(p.folder).name}/{p.name}" if p.donor else p.name for p in photos]
    names = [image.file_name for image in images]
    # An original comes before its copy, whose hash would not show that it is a val or test photo.
    fits = [a or b for a, b in zip(originals(names, paths), resolve(names, paths), strict=True)]
    claims = Counter(place for places in fits for place in places)
    own = {i: photos[fit[0]] for i, fit in enumerate(fits) if len(fit) == 1 == claims[fit[0]]}
    if missing := [image.file_name for i, image in enumerate(images) if i not in own]:
        problem = f"boxes.file lists {first_few(missing)}, with no photo or donor of its own."
        if not skip:
            raise SnocError(
                f"{problem}\nAdd what is missing, give the folder of a name that two share, export "
                "each photo once (with no augmentation), or set data.on_bad_image: skip."
            )
        log.warning(f"{problem} Skipped.")
    return [(images[i], photo) for i, photo in own.items()]


def _with_an_area(found: Detections) -> Detections:
    """A click in a labelling tool leaves a box without one."""
    kept = (found.boxes[:, 2:] - found.boxes[:, :2] > 1e-4).all(1)
    return Detections._make(column[kept] for column in found)


def average_precision(boxed: Sequence[Boxed], found: Iterable[Detections]) -> Mapping[str, float]:
    """COCO's two measures, over the classes that these photos show."""
    true = [_records(i, b.things) + _records(i, b.crowds, 1) for i, b in enumerate(boxed)]
    if not any(len(each.things.boxes) for each in boxed):
        return {"photos": len(boxed)}
    with redirect_stdout(io.StringIO()):
        judge = COCOeval(_coco(true), _coco([*map(_records, range(len(boxed)), found)]), "bbox")
        judge.params.areaRng, judge.params.maxDets = judge.params.areaRng[:1], [100]
        judge.evaluate()
        judge.accumulate()
    precision = np.ma.masked_less(judge.eval["precision"], 0)  # by IoU first, from 0.5 to 0.95
    ap, ap50 = (round(100 * float(part.mean()), 2) for part in (precision, precision[0]))
    return {"photos": len(boxed), "ap": ap, "ap50": ap50}


def _records(photo: int, found: Detections, crowd: int = 0) -> list[dict[str, Any]]:
    """In shares of the photo, which have the same IoU as pixels."""
    boxes = np.hstack([found.boxes[:, :2], found.boxes[:, 2:] - found.boxes[:, :2]])
    shared = {"image_id": photo, "iscrowd": crowd, "area": 1}
    rows = zip(boxes.tolist(), found.scores.tolist(), found.labels.tolist(), strict=True)
    return [shared | {"bbox": b, "score": score, "category_id": label} for b, score, label in rows]


def _coco(photos: Sequence[list[dict[str, Any]]]) -> Any:
    records, coco = [record for own in photos for record in own], COCO()
    coco.dataset = {
        "images": [{"id": id} for id in range(len(photos))],
        "categories": [{"id": id} for id in {record["category_id"] for record in records}],
        "annotations": [record | {"id": id} for id, record in enumerate(records, 1)],
    }
    coco.createIndex()
    return coco
