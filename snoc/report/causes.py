"""Why a caption missed a held-out object, or named one that no reference does."""

from enum import StrEnum

from snoc.report.run import JudgedSplit, Mask, Model

# The score from which a box counts as a detection. It is not `memory.min_score`, so that runs
# with different memories agree on what the detector missed.
DETECTED = 0.3


class Outcome(StrEnum):
    NAMED = "named"
    NOT_DETECTED = "not_detected"
    LEFT_OUT = "left_out_of_memory"
    NOT_RETRIEVED = "not_retrieved"
    NOT_NAMED = "detected_but_not_named"  # the two above, for a captioner without a memory
    FALSE = "false_mention"

    @property
    def wording(self) -> str:
        return _WORDINGS[self]

    @property
    def is_miss(self) -> bool:
        return self not in (Outcome.NAMED, Outcome.FALSE)


_WORDINGS = {
    Outcome.NAMED: "named, as in a reference",
    Outcome.NOT_DETECTED: "not detected",
    Outcome.LEFT_OUT: "detected but left out of memory",
    Outcome.NOT_RETRIEVED: "in memory but not retrieved",
    Outcome.NOT_NAMED: "detected but not named",
    Outcome.FALSE: "named though no reference does",
}

Outcomes = dict[Outcome, Mask]  # each (N, C)


def outcomes(model: Model, test: JudgedSplit) -> Outcomes:
    """An object that a photo's caption or references name has exactly one of these."""
    named = test.named_in([[model.captions[id].text] for id in test.ids]) & test.scored[:, None]
    missed, detected = test.positive & ~named, test.confidence >= DETECTED
    if model.has_memory:
        misses = {
            Outcome.NOT_DETECTED: missed & ~test.in_memory & ~detected,
            Outcome.LEFT_OUT: missed & ~test.in_memory & detected,
            Outcome.NOT_RETRIEVED: missed & test.in_memory,
        }
    else:
        misses = {Outcome.NOT_DETECTED: missed & ~detected, Outcome.NOT_NAMED: missed & detected}
    return {Outcome.NAMED: named & test.positive, **misses, Outcome.FALSE: named & ~test.positive}
