"""Parameters of the decoder cells."""

from typing import Literal

from pydantic import Field

from snoc.runtime.section import Section

CellName = Literal["switchable", "lrcn", "updown"]


class ModelParams(Section):
    cell: CellName = "switchable"
    rnn: Literal["lstm", "gru"] = "lstm"
    width: int = Field(256, ge=8, le=8192)
    dropout: float = Field(0.45, ge=0, lt=1)
    feature_dropout: float = Field(0.1, ge=0, lt=1)
    embeddings: str | None = None
    context: bool = True
    attend: bool = True
    addressing: Literal["described", "feature", "random"] = "described"
    proxy: Literal["word", "placeholder"] = "word"
