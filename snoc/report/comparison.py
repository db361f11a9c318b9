"""Which model leads on each score, by how much, and whether that is more than noise."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Summary = Mapping[str, Any]  # of one model on the test split, from `Scores`

METRICS = {
    "cider": "CIDEr",
    "meteor": "METEOR",
    "bleu_4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "spice": "SPICE",
}


class Score(NamedTuple):
    value: float
    interval: Sequence[float] | None


class Lead(NamedTuple):
    model: str
    margin: float
    interval: Sequence[float] | None  # of the margin, by a paired bootstrap

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 0

    @property
    def is_tie(self) -> bool:
        """To the one decimal that is shown."""
        return round(self.margin, 1) == 0 and not self.is_clear

    def __str__(self) -> str:
        """As in "snoc leads by 4.0 (1.0 to 7.0)"."""
        ends = " to ".join(format(end, "z.1f") for end in self.interval or ())
        lead = "level" if self.is_tie else f"{self.model} leads by {self.margin:.1f}"
        return f"{lead} ({ends})" if ends else lead

    @property
    def verdict(self) -> str:
        if self.interval is None:
            return "not tested"
        return "more than noise" if self.is_clear else "within noise"


class Comparison(NamedTuple):
    label: str
    scores: dict[str, Score]  # by model
    lead: Lead | None  # None with a single model


def score(summary: Summary, *keys: str) -> Score | None:
    """None if it was not asked for, or is undefined."""
    value = _at(summary, keys)
    return None if value is None else Score(value, _at(summary, ("intervals", *keys)))


def comparisons(summaries: Mapping[str, Summary]) -> list[Comparison]:
    """Of one model or two. The second has its paired test against the first, if one was made."""
    found = []
    for label, keys in _places(next(iter(summaries.values()))):
        scores = {model: s for model, own in summaries.items() if (s := score(own, *keys))}
        if len(scores) == len(summaries):
            paired = _at([*summaries.values()][-1], ("against", *keys, "interval"))
            found.append(
                Comparison(label, scores, _lead(scores, paired) if len(scores) > 1 else None)
            )
    return found


def _places(summary: Summary) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield "F1", ("f1",)
    for key, metric in METRICS.items():
        if _at(summary, ("novel", "photos")):
            yield f"{metric} on novel photos", ("novel", key)
            yield f"{metric} on seen photos", ("seen", key)
        else:
            yield metric, (key,)


def _lead(scores: Mapping[str, Score], interval: Sequence[float] | None) -> Lead:
    """`interval` is that of the second score less the first."""
    first, second = scores
    difference = scores[second].value - scores[first].value
    if difference >= 0:
        return Lead(second, difference, interval)
    return Lead(first, -difference, interval and [-interval[1], -interval[0]])


def _at(tree: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        tree = (tree or {}).get(key)
    return tree
