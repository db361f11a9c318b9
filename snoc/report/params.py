"""Parameters of the report."""

from pathlib import Path

from snoc.runtime.section import Section


class ReportParams(Section):
    # a COCO instances file, to show the F1 that true boxes would allow
    true_boxes: Path | None = None
