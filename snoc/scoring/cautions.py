"""Which scores rest on too few photos. Their intervals do not show it: those are too narrow."""

from collections.abc import Iterator, Mapping
from typing import Any

from snoc.runtime.errors import first_few

FEW_PHOTOS = 20
FEW_POSITIVES = 10  # photos whose references name an object


def cautions(summary: Mapping[str, Any]) -> Iterator[str]:
    """`summary` is that of `Scores`. Seen objects are not headline figures, and go unmentioned."""
    parts = {"all": summary}
    if summary["photos"] >= FEW_PHOTOS:
        parts = {name: summary[name] for name in ("novel", "seen")} | summary.get("domains", {})
    if few := _few(parts, "photos", FEW_PHOTOS):
        yield f"These scores rest on a handful of photos, and may be far off: {few}."
    if few := _few(summary.get("objects", {}), "positives", FEW_POSITIVES):
        yield f"The F1 of these objects rests on a handful of photos, and may be far off: {few}."


def _few(parts: Mapping[str, Any], count: str, enough: int) -> str:
    """A part without photos has no score to doubt."""
    few = [f"{name} ({part[count]})" for name, part in parts.items() if 0 < part[count] < enough]
    return first_few(few, 8) if few else ""
