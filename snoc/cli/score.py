"""`snoc score`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from snoc.language.naming import NamingProtocol
from snoc.runtime.errors import SnocError, did_you_mean
from snoc.scoring.params import HELD_OUT, Metric, ScoreParams

if TYPE_CHECKING:
    from snoc.scoring.scores import Scores

logger = logging.getLogger(__name__)

_DEFAULT = ScoreParams()


def score(
    results: Annotated[Path, Argument(help="COCO results, or what `snoc caption` wrote.")],
    captions: Annotated[Path, Option(help="The reference captions.")],
    novel: Annotated[str, Option(help="The novel objects.")] = ",".join(HELD_OUT),
    seen: Annotated[str, Option(help="Seen objects to give an F1 for as well.")] = "",
    classes: Annotated[Path | None, Option(help="The detector's classes, one a line.")] = None,
    protocol: Annotated[
        NamingProtocol, Option(help="What counts as naming an object.")
    ] = _DEFAULT.protocol,
    metrics: Annotated[str, Option(help="What to compute; spice can be added.")] = ",".join(
        _DEFAULT.metrics
    ),
    against: Annotated[Path | None, Option(help="Other results, for a paired test.")] = None,
    subset: Annotated[
        Path | None, Option(help="Ids or file names, one a line, of photos to score apart as well.")
    ] = None,
    resamples: Annotated[
        int, Option(min=0, max=100_000, help="Bootstrap resamples; 0 for no intervals.")
    ] = _DEFAULT.resamples,
    pretrained: Annotated[
        bool,
        Option("--pretrained", help="Sign the scores as not zero-shot."),
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    image_column: Annotated[str | None, Option(help="The references' column of photos.")] = None,
    caption_column: Annotated[str | None, Option(help="Their column of sentences.")] = None,
) -> None:
    """Score any model's captions, with 95% intervals and a signature."""
    from snoc.language.lexicon import Lexicon
    from snoc.scoring.cautions import cautions
    from snoc.scoring.references import ReferenceFile
    from snoc.scoring.results import read_results
    from snoc.scoring.scorer import Scorer
    from snoc.scoring.table import render
    from snoc.store.files import read_lines

    params = ScoreParams(protocol=protocol, metrics=_metrics(metrics), resamples=resamples)
    systems = [read_results(path) for path in (results, against) if path]
    references = ReferenceFile.read(captions, image_column, caption_column)
    systems = [references.matched(system) for system in systems]
    listed = references.listed(subset) & systems[0].keys() if subset else None
    if subset and not listed:
        raise SnocError(f"{subset} lists no photo of {results}. It needs one image id a line.")
    lexicon = Lexicon.of(read_lines(classes)) if classes else None

    scorer = Scorer(params, _names(novel), _names(seen), lexicon, pretrained=pretrained)
    scores = scorer.score(references.captions, *systems, domains=references.domains)
    summary = _summary(*scores)
    if listed:
        summary["subset"] = _summary(*(system.only(listed) for system in scores))

    objects = summary.get("objects", {}) | summary.get("seen_objects", {})
    if absent := [name for name in objects if not objects[name]["positives"]]:
        logger.warning("These have no F1, as no reference names them: %s.", ", ".join(absent))
    for caution in cautions(summary):
        logger.warning(caution)
    for caution in cautions(summary["subset"]) if listed else ():
        logger.warning(f"In {subset}: {caution}")
    print(json.dumps(summary) if as_json else render(summary))
    if listed and not as_json:
        print(f"\nOn the photos in {subset}:\n\n{render(summary['subset'])}")


def _summary(scores: "Scores", other: "Scores | None" = None) -> dict[str, Any]:
    return scores.summary() | ({"against": scores.against(other)} if other else {})


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _metrics(text: str) -> tuple[Metric, ...]:
    valid: dict[str, Metric] = {metric: metric for metric in get_args(Metric)}
    names = _names(text.lower()) or [text]
    if unknown := [name for name in names if name not in valid]:
        raise SnocError(
            f"--metrics has {unknown[0]!r}, which is none of {', '.join(valid)}."
            + did_you_mean(unknown[0], valid)
        )
    return tuple(valid[name] for name in names)
