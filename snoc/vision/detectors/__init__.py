"""The detector back ends."""

from snoc.vision.params import DetectorParams
from snoc.vision.protocols import Detector


def make_detector(params: DetectorParams) -> Detector:
    match params.backend:
        case "detr":
            from snoc.vision.detectors.detr import Detr

            return Detr(params)
        case "coco":
            from snoc.vision.detectors.coco import CocoBoxes

            return CocoBoxes(params)
    raise NotImplementedError(params.backend)
