"""Parameters of the FDM branch."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from snoc.fdm.graphs.params import WriterParams
from snoc.models.params import CellName
from snoc.runtime.section import Section


class ConfusionParams(Section):
    k: int = Field(3, ge=1)
    look_alikes: int = Field(3, ge=1)
    min_score: float = Field(0.7, ge=0, le=1)
    smoothing: int = Field(1, ge=0)
    size_ratio: float = Field(10, ge=1)
    fixed: tuple[Annotated[str, StringConstraints(pattern=r"^[^:]+:[^:]+$")], ...] = ()


class AttributeParams(Section):
    visual_genome: Path | None = None
    min_score: float = Field(0.7, ge=0, le=1)
    min_count: int = Field(20, ge=1)
    width: int = Field(256, ge=1)
    epochs: int = Field(20, ge=1)


class AugmentParams(Section):
    pairs: int = Field(100, ge=0)
    hosts: float = Field(0.5, gt=0, le=1)
    donors: int = Field(100, ge=1)
    min_score: float = Field(0.9, ge=0, le=1)
    sentences: Literal["graph", "replace"] = "graph"
    attribute_probability: float = Field(0.3, gt=0, le=1)


class FdmParams(Section):
    enabled: bool = True
    base_epochs: int = Field(3, ge=1)
    confusion: ConfusionParams = ConfusionParams()
    attributes: AttributeParams = AttributeParams()
    writer: WriterParams = WriterParams()
    augment: AugmentParams = AugmentParams()
    cell: CellName = "switchable"
    global_mix: float = Field(2, ge=0)
