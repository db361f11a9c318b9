"""Parameters of decoding."""

from pydantic import Field

from snoc.runtime.section import Section


class DecodeParams(Section):
    beam: int = Field(6, ge=1, le=100)
    max_length: int = Field(20, ge=1, le=200)
    length_penalty: float = Field(1, ge=0, le=5)
    no_repeats: bool = True
    novel_bonus: float = Field(1, ge=0, le=20)
    constrain: bool = True
    max_constraints: int = Field(2, ge=1, le=4)
    min_score: float = Field(0.95, ge=0, le=1)
    min_area: float = Field(0.01, ge=0, le=1)
    min_probability: float = Field(0.1, ge=0, le=1)
    half_precision: bool = True
