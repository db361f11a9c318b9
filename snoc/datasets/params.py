"""Parameters that say where the data is and how to split it."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from snoc.datasets.captions.record import Columns
from snoc.runtime.section import Section


class SourceParams(Section):
    """Each list is a `foreach` of dvc.yaml, where an empty one switches its stage off."""

    draw: tuple[Literal["demo"], ...] = Field((), max_length=1)
    scenes: int = Field(160, ge=40, le=100_000)
    download: tuple[Literal["coco-5k", "coco"], ...] = Field((), max_length=1)
    local_copy: Path | None = None


class DataParams(Section):
    images: Path
    donors: Path | None = None
    on_bad_image: Literal["fail", "skip"] = "fail"
    captions: Path
    columns: Columns = Columns()
    splits: Path | None = None
    val_share: float = Field(0.1, gt=0, lt=0.5)
    test_share: float = Field(0.1, gt=0, lt=0.5)
    split_seed: int = 0
    novel: tuple[str, ...] = ()
    hold_out_by: Literal["names", "dcc-split"] = "names"
    min_count: int = Field(4, ge=1)
