"""Parameters of the encoder, the detector and RoI pooling."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from snoc.runtime.section import Section

Precision = Literal["fast", "exact"]


class EncoderParams(Section):
    backend: Literal["transformers", "timm", "vgg16", "colours"] = "transformers"
    name: str = "facebook/dinov2-small"
    revision: str = "main"
    weights: Path | None = None
    size: int = Field(224, ge=32, le=2048)
    precision: Precision = "fast"


class DetectorParams(Section):
    backend: Literal["detr", "owlvit", "torchvision", "detectron2", "coco", "classifier"] = "detr"
    name: str = "facebook/detr-resnet-50"
    revision: str = "main"
    config: Path | None = None
    weights: Path | None = None
    classes: tuple[str, ...] | None = Field(None, min_length=1)
    boxes: Path | None = None
    objects: Path | None = None
    size: int = Field(480, ge=32, le=2048)
    max_size: int = Field(640, ge=32, le=4096)
    top: int = Field(20, ge=1, le=100)
    precision: Precision = "fast"


class PoolParams(Section):
    source: Literal["encoder", "detector"] = "encoder"
