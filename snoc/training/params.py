"""Parameters of training."""

from typing import Literal

from pydantic import Field

from snoc.runtime.section import Section


class SelfCriticalParams(Section):
    epochs: int = Field(0, ge=0)  # 0 switches it off
    reward: Literal["cider", "meteor"] = "cider"
    lr: float = Field(1e-5, gt=0, le=1)  # a constant learning rate


class TrainParams(Section):
    epochs: int = Field(6, ge=1)  # of cross-entropy; there is no early stopping
    batch: int = Field(64, ge=1)  # sentences
    lr: float = Field(6e-3, gt=0, le=1)  # Adam's highest learning rate
    schedule: Literal["cosine", "constant"] = "cosine"
    weight_decay: float = Field(0.0, ge=0, le=1)  # an L2 penalty, as in Adam
    shrinkage: float = Field(0.3, ge=0, le=1)  # decay apart from the gradient, as in AdamW
    clip: float = Field(5.0, gt=0)  # the largest norm of a gradient
    max_length: int = Field(20, ge=1, le=200)  # a longer sentence is cut
    # keep novel objects, which no training caption names, out of training scenes
    hide_novel: bool = True
    proxy_rate: float = Field(0.5, ge=0, le=1)  # how often a seen object takes a proxy word
    half_precision: bool = True  # on a GPU; a CPU trains in fp32
    # fine-tuning on a metric, after cross-entropy
    self_critical: SelfCriticalParams = SelfCriticalParams()
