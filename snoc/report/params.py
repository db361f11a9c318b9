"""Parameters of the report."""

from pathlib import Path

from snoc.runtime.section import Section


class ReportParams(Section):
    true_boxes: Path | None = None
