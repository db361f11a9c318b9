"""A summary of scores as text for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from snoc.runtime.errors import printable

Summary = Mapping[str, Any]

_LABELS = {
    **{f"bleu_{n}": f"BLEU-{n}" for n in range(1, 5)},
    "meteor": "METEOR",
    "meteor_by_object": "METEOR by object",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "spice": "SPICE",
    "f1": "F1",
    "seen_f1": "F1 of seen objects",
    "repeats": "Named twice, %",
}
_UNDEFINED = "-"


def render(summary: Summary) -> str:
    """`summary` is that of `Scores`, and may hold a paired test under "against"."""
    intervals = summary["intervals"]
    tables = [_metrics(summary)]
    for kind, key, mean in [("Novel", "objects", "f1"), ("Seen", "seen_objects", "seen_f1")]:
        if summary.get(key):
            rows = _objects(summary[key], intervals[key])
            tables.append(
                [
                    [f"{kind} object", "F1", "Precision", "Recall", "Positives"],
                    *rows,
                    ["mean", _cell(summary[mean], intervals[mean]), "", "", ""],
                ]
            )
    if "against" in summary:
        header = ["Paired test", "Other", "Difference", "p"]
        tables.append([header, *_comparisons(summary["against"])])
    return "\n\n".join([*map(_aligned, tables), summary["signature"]])


def _metrics(summary: Summary) -> list[list[str]]:
    intervals = summary["intervals"]
    parts = {"all": (summary, intervals)}
    if summary["novel"]["photos"]:
        parts |= {name: (summary[name], intervals[name]) for name in ("novel", "seen")}
    for name, scores in summary.get("domains", {}).items():
        parts[name] = scores, intervals["domains"][name]
    rows = [["", *parts], ["Photos", *(str(scores["photos"]) for scores, _ in parts.values())]]
    for key, label in _LABELS.items():
        cells = [
            _cell(scores[key], ends[key]) if key in scores else ""
            for scores, ends in parts.values()
        ]
        if any(cells) and key not in ("f1", "seen_f1"):  # these are under their objects
            rows.append([label, *cells])
    return rows


def _objects(objects: Summary, intervals: Summary) -> Iterator[list[str]]:
    for name, scores in objects.items():
        cells = (_cell(scores[key], intervals[name][key]) for key in ("f1", "precision", "recall"))
        yield [name, *cells, str(scores["positives"])]


def _comparisons(against: Summary) -> Iterator[list[str]]:
    parts = {"": against, "novel": against["novel"], "seen": against["seen"]}
    for part, tests in (parts | against.get("domains", {})).items():
        for key, label in _LABELS.items():
            if (test := tests.get(key)) and test["difference"] is not None:
                p = _UNDEFINED if test["p"] is None else f"{test['p']:.3f}"
                difference = _cell(test["difference"], test["interval"], "+.1f")
                yield [f"{part} {label}".strip(), _cell(test["other"], None), difference, p]


def _cell(score: float | None, interval: Sequence[float] | None, style: str = ".1f") -> str:
    if score is None:
        return _UNDEFINED
    ends = f" [{interval[0]:{style}}, {interval[1]:{style}}]" if interval else ""
    return f"{score:{style}}{ends}"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
