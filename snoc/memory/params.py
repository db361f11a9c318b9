"""Parameters of the prototypes and of the object memory."""

from pydantic import Field

from snoc.runtime.section import Section


class PrototypeParams(Section):
    min_score: float = Field(0.7, ge=0, le=1)
    centre: bool = True


class MemoryParams(Section):
    size: int = Field(4, ge=0, le=100)
    min_score: float = Field(0.6, ge=0, le=1)
    one_per_class: bool = True
    leave_out: tuple[str, ...] = ("person",)
