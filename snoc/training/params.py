"""Parameters of training."""

from typing import Literal

from pydantic import Field

from snoc.runtime.section import Section


class SelfCriticalParams(Section):
    epochs: int = Field(0, ge=0)
    reward: Literal["cider", "meteor"] = "cider"
    lr: float = Field(1e-5, gt=0, le=1)


class TrainParams(Section):
    epochs: int = Field(6, ge=1)
    batch: int = Field(64, ge=1)
    lr: float = Field(6e-3, gt=0, le=1)
    schedule: Literal["cosine", "constant"] = "cosine"
    weight_decay: float = Field(0, ge=0, le=1)
    shrinkage: float = Field(0.3, ge=0, le=1)
    clip: float = Field(5, gt=0)
    max_length: int = Field(20, ge=1, le=200)
    hide_novel: bool = True
    proxy_rate: float = Field(0.5, ge=0, le=1)
    half_precision: bool = True
    self_critical: SelfCriticalParams = SelfCriticalParams()
