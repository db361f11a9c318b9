"""The comparison of the models as a table for a terminal of 80 columns."""

from collections.abc import Sequence

from snoc.report.comparison import Comparison


def table(comparisons: Sequence[Comparison]) -> str:
    if not comparisons:
        return "Nothing was scored."
    last = "Lead (95% interval)" if comparisons[0].lead else "95% interval"
    lines = [_line("Test scores", [*comparisons[0].scores], last)]
    for comparison in comparisons:
        values = [f"{score.value:.1f}" for score in comparison.scores.values()]
        lines.append(_line(comparison.label, values, _remark(comparison)))
    if any(lead and lead.interval for *_, lead in comparisons):
        lines.append("A lead with a * is more than noise: its paired interval leaves out 0.")
    return "\n".join(lines)


def _line(label: str, values: Sequence[str], remark: str) -> str:
    return f"{label:<23}{''.join(f'{value:>7}' for value in values)}  {remark}".rstrip()


def _remark(comparison: Comparison) -> str:
    if lead := comparison.lead:
        return f"{lead} *" if lead.is_clear else str(lead)
    (score,) = comparison.scores.values()
    return "{:.1f} to {:.1f}".format(*score.interval) if score.interval else ""
