"""The base of every section of the parameters."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Typed, frozen and closed to unknown names.

    Sections live in each package's `params` module, which imports nothing heavy, so that all
    of them can be checked in an instant.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
