"""The parameters of the graph-to-sentence writer."""

from pydantic import Field

from snoc.runtime.section import Section


class WriterParams(Section):
    networks: int = Field(1, ge=1, le=16)  # the size of the ensemble
    hidden: int = Field(64, ge=8, le=1024)  # the width of each network
    dropout: float = Field(0.1, ge=0, lt=1)  # the dropout rate
    epochs: int = Field(7, ge=1)  # passes over the parsed sentences
    min_steps: int = Field(100, ge=0)  # a small data set gets more epochs, up to this many steps
    max_sentences: int = Field(50_000, ge=1)  # a larger data set is sampled
    batch_size: int = Field(64, ge=1)  # sentences in a batch
    lr: float = Field(0.01, gt=0, le=1)  # AdamW's highest learning rate
    beam: int = Field(24, ge=1, le=64)  # the beam size
