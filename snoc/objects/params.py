"""Parameters of the objects that a workspace knows by example."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from snoc.runtime.section import Section

# For a trained model. A workspace's `teach` stage whitens in another way, and needs less.
MIN_SIMILARITY = 0.34


class ObjectParams(Section):
    """`teach` is a `foreach` of dvc.yaml, where an empty one switches its stages off."""

    teach: tuple[Literal["examples"], ...] = Field((), max_length=1)
    folder: Path | None = None
    aside: float = Field(0.25, ge=0, le=0.5)
    replace: bool = False
    min_similarity: float = Field(0.28, gt=0, lt=1)
