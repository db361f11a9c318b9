"""Parameters of scoring."""

from typing import Literal

from pydantic import Field

from snoc.language.naming import NamingProtocol
from snoc.runtime.section import Section

Metric = Literal["f1", "bleu", "meteor", "rouge_l", "cider", "spice"]

# The novel objects of the held-out COCO split (Hendricks et al. 2016).
HELD_OUT = ("bottle", "bus", "couch", "microwave", "pizza", "racket", "suitcase", "zebra")


class ScoreParams(Section):
    protocol: NamingProtocol = "snoc"  # which words count as naming an object
    # what to compute on the test split; spice can be added
    metrics: tuple[Metric, ...] = Field(("f1", "bleu", "meteor", "rouge_l", "cider"), min_length=1)
    resamples: int = Field(1000, ge=0, le=100_000)  # the number of bootstrap resamples
