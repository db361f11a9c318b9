"""python -m benchmarks.general SHARED CAPTIONS: `general`, `small` and `plain` on the same photos.

`plain` is the vision-language model of `general` as it comes, with the best of four prompts for
each set. Only the scores of `small` are zero-shot.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchmarks.general.faults import faults
from benchmarks.general.loops import LOOPS
from benchmarks.general.models import PLAIN, captions_of, folder_of
from benchmarks.general.nouns import measure_nouns
from benchmarks.general.sets import Coco, Nocaps, PhotoSet, Things, parts_of
from benchmarks.general.speed import measure_speed
from benchmarks.general.style import measure_style

SETS = {kind.name: kind for kind in (Things, Nocaps, Coco)}
PARTS = ["speed", "nouns", *SETS, "style"]


def main() -> None:
    options = parse_options()
    # First, since Linux counts this process's memory in the peak of each one that it starts.
    if "speed" in options.only:
        photos = sorted(Nocaps(options.shared).folder.iterdir())[: options.count]
        for model in filter(LOOPS.__contains__, options.models):
            measure_speed(model, photos)
    if "nouns" in options.only:
        measure_nouns(Things(options.shared), options.tuning)
    for model in options.again:
        shutil.rmtree(folder_of(model, options.captions), ignore_errors=True)
    for name in filter(options.only.__contains__, SETS):
        # Untuned, it does not write as COCO's annotators do, so its scores there would say little.
        models = [model for model in options.models if (model, name) != (PLAIN, Coco.name)]
        if models:
            compare(models, SETS[name](options.shared), options.tuning, options.captions)
    if "style" in options.only:
        measure_style(Coco(options.shared))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("shared", type=Path, help="has things/, nocaps-sample/ and coco-sample/")
    add("captions", type=Path, help="a folder where each model's captions are kept and reused")
    add("--only", nargs="+", choices=PARTS, help="by default all, or with --tuning the three sets")
    add("--models", nargs="+", default=["small", PLAIN, "general"], help="or models' folders")
    add("--again", nargs="+", default=[], metavar="MODEL", help="forget its kept captions")
    add("--tuning", action="store_true", help="only the photos that settings are chosen on")
    add("--count", type=int, default=100, help="of the photos that are timed")
    options = parser.parse_args()
    options.only = options.only or (list(SETS) if options.tuning else PARTS)
    return options


def compare(models: Sequence[str], photos: PhotoSet, tuning: bool, folder: Path) -> None:
    """Print a table with a column for each model."""
    parts = parts_of(photos, tuning)
    files, *_ = parts.values()
    columns = []
    for model in models:
        captions = captions_of(model, photos, files, folder)
        by_part = [{file: captions[file] for file in part} for part in parts.values()]
        columns.append([photos.figures(part) | faults(part.values()) for part in by_part])
    title = _beside([f"{len(part)} {name}" for name, part in parts.items()])
    rows = [[f"{photos.name}: {title}", *models], ["---"] * (1 + len(models))]
    for figure in columns[0][0]:
        rows.append([figure, *(_beside([_shown(p[figure]) for p in c]) for c in columns)])
    print("", *(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def _beside(cells: Sequence[str]) -> str:
    return " ".join([cells[0], *(f"({cell})" for cell in cells[1:])])


def _shown(figure: float) -> str:
    return f"{figure:.1f}" if isinstance(figure, float) else str(figure)


if __name__ == "__main__":
    main()
