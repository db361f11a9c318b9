"""The parameters of the graph-to-sentence writer."""

from pydantic import Field

from snoc.runtime.section import Section


class WriterParams(Section):
    networks: int = Field(default=3, ge=1, le=16)  # trained apart, and averaged in the search
    hidden: int = Field(default=64, ge=8, le=1024)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    epochs: int = Field(default=7, ge=1)
    min_steps: int = Field(default=100, ge=0)  # a small data set gets more epochs, up to this
    max_sentences: int = Field(default=50_000, ge=1)  # a larger data set is sampled
    batch_size: int = Field(default=64, ge=1)
    lr: float = Field(default=0.01, gt=0, le=1)
    beam: int = Field(default=24, ge=1, le=64)
