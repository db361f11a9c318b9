"""The detector back ends."""

from snoc.backbones.params import DetectorParams
from snoc.backbones.protocols import Detector


def make_detector(params: DetectorParams) -> Detector:
    match params.backend:
        case "detr":
            from snoc.backbones.detectors.detr import Detr

            return Detr(params)
        case "owlvit":
            from snoc.backbones.detectors.owlvit import OwlVit

            return OwlVit(params)
        case "torchvision":
            from snoc.backbones.detectors.torchvision import TorchvisionDetector

            return TorchvisionDetector(params)
        case "detectron2":
            from snoc.backbones.detectors.detectron2 import Detectron2Detector

            return Detectron2Detector(params)
        case "coco":
            from snoc.backbones.detectors.coco import CocoBoxes

            return CocoBoxes(params)
        case "classifier":
            from snoc.backbones.detectors.classifier import Classifier

            return Classifier(params)
