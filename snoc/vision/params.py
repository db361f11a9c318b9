"""Parameters of the encoder, the detector and RoI pooling, and how a model folder keeps them."""

import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from snoc.runtime.section import Section

Precision = Literal["fast", "exact"]
Backend = Literal["detr", "owlvit", "torchvision", "detectron2", "trained", "coco", "classifier"]

ONE_STAGE = re.compile("ssd|retinanet|fcos")
BASE = re.compile(r"""^_BASE_ *:\s*["']?([^"'#\n]+).*""", re.MULTILINE)


class EncoderParams(Section):
    # the library that runs the encoder
    backend: Literal["transformers", "timm", "vgg16", "tokens", "colours"] = "transformers"
    name: str = "facebook/dinov2-small"  # a hub id, a timm name or a local folder
    revision: str | None = None  # a commit or a branch; null is the commit that snoc pins
    weights: Path | None = None  # a local file in place of the published weights
    size: int = Field(224, ge=32, le=2048)  # the photo is resized to a square of this side
    precision: Precision = "fast"


class DetectorParams(Section):
    backend: Backend = "detr"  # coco reads boxes from a file
    name: str = "facebook/detr-resnet-50"  # a hub id, or a name in torchvision or detectron2's zoo
    revision: str | None = None  # a commit or a branch; null is the commit that snoc pins
    # detectron2's config, or the COCO file that a results file refers to
    config: Path | None = None
    weights: Path | None = None  # a local file in place of the published weights
    # the class names of local weights, or those that owlvit looks for
    classes: tuple[str, ...] | None = Field(None, min_length=1)
    boxes: Path | None = None  # COCO annotations or results, for backend coco
    objects: Path | None = None  # taught objects that join its classes
    nouns: bool = False  # also look the whole photo up in the list of everyday nouns
    noun_list: Path | None = None  # a file of more nouns, one per line
    size: int = Field(480, ge=32, le=2048)  # the short side that the photo is resized to
    max_size: int = Field(640, ge=32, le=4096)  # the limit of the long side
    top: int = Field(20, ge=1, le=100)  # boxes kept for each photo
    # the least score of a box of torchvision or detectron2; null is the model's own, 0 fills `top`
    min_score: float | None = Field(None, ge=0, le=1)
    precision: Precision = "fast"  # OpenVINO on a CPU and 16 bits on a GPU, or PyTorch in fp32

    @property
    def featureless(self) -> str | None:
        """The back end or the model, if its name tells that it gives its boxes no features."""
        if self.backend in ("owlvit", "coco", "classifier"):
            return self.backend
        is_named = self.backend in ("torchvision", "detectron2") and not self.config
        return self.name if is_named and ONE_STAGE.search(self.name) else None


class PoolParams(Section):
    source: Literal["encoder", "detector"] = "encoder"  # whose features a box gets


def with_bases(config: Path) -> list[Path]:
    """A config of detectron2, and the files that it builds on."""
    files: list[Path] = []
    while config not in files:
        files.append(config)
        is_yaml = config.suffix in (".yaml", ".yml") and config.is_file()
        if is_yaml and (base := BASE.search(config.read_text("utf-8-sig"))):
            config = config.parent / Path(base[1].strip()).expanduser()
    return files


def packed(params: DetectorParams | EncoderParams, role: str, folder: Path) -> dict[str, Any]:
    """The parameters as JSON, with their local files copied into a folder that can move."""
    fields = params.model_dump(mode="json")
    files = {field: value for field, value in params if isinstance(value, Path)}
    if Path(params.name).is_dir():
        files["name"] = Path(params.name)
    for field, source in files.items():
        fields[field] = f"{role}/{field}{source.suffix}"
        (folder / role).mkdir(parents=True, exist_ok=True)
        copy = partial(shutil.copytree, dirs_exist_ok=True) if source.is_dir() else shutil.copyfile
        copy(source, folder / fields[field])
        if field == "config":
            _bring_bases(source, folder / fields[field])
    return fields


def _bring_bases(config: Path, copy: Path) -> None:
    for depth, base in enumerate(filter(Path.is_file, with_bases(config)[1:]), 1):  # not a URL
        beside = shutil.copyfile(base, copy.with_name(f"base{depth}.yaml"))
        copy.write_text(BASE.sub(f"_BASE_: {beside.name}", copy.read_text("utf-8-sig")), "utf-8")
        copy = beside


def unpacked(fields: dict[str, Any], role: str, folder: Path) -> dict[str, Any]:
    """With the files that `packed` copied into the folder given by their full path."""
    return {
        field: str(folder / value) if str(value).startswith(f"{role}/{field}") else value
        for field, value in fields.items()
    }
