"""`snoc caption`."""

import gc
import json
import logging
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from snoc.objects.params import MIN_SIMILARITY
from snoc.runtime.console import progress, say
from snoc.runtime.errors import SnocError

if TYPE_CHECKING:
    from snoc.decoding.results import Caption, Word

log = logging.getLogger(__name__)

WORKSPACE_MODEL = Path("data/models/snoc")
ModelOption = Annotated[
    Path | None,
    Option(help="A trained model's folder. Default: this workspace's, or else the starter."),
]


def caption(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, or folders of them.")],
    model: ModelOption = None,
    objects: Annotated[
        Path | None,
        Option(metavar="DIR", help="Holds a folder of photos for each new object."),
    ] = None,
    find: Annotated[
        list[str] | None, Option(metavar="NAME", help="Look for an object by name; repeatable.")
    ] = None,
    min_similarity: Annotated[
        float, Option(min=0, max=1, help="Of a region that matches an object's examples.")
    ] = MIN_SIMILARITY,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a photo.")] = False,
    explain: Annotated[bool, Option("--explain", help="Say where each word came from.")] = False,
    draw: Annotated[
        Path | None, Option(metavar="DIR", help="Save each photo here, with its words' boxes.")
    ] = None,
    detector: Annotated[
        Path | None, Option(help="A YAML file whose `detector` section replaces the model's.")
    ] = None,
    results: Annotated[Path | None, Option(help="Also write a COCO results file here.")] = None,
    ids: Annotated[
        Path | None, Option(help="A COCO or nocaps file with the photos' ids, for --results.")
    ] = None,
) -> None:
    """Caption photos with a trained model."""
    gc.set_threshold(100_000)  # or it spends seconds searching the objects that imports make
    from snoc.captioner.captioner import Captioner
    from snoc.datasets.image_ids import image_ids
    from snoc.scoring.results import write_results
    from snoc.workspace.params import load_detector_params

    files = [file for path in paths for file in _files(path)]
    names = image_ids(files, ids) if ids else {file: str(file) for file in files}
    captioner = Captioner(
        model or workspace_model(),
        objects=objects,
        find=find or (),
        min_similarity=min_similarity,
        detector=load_detector_params(detector) if detector else None,
    )
    drawings = _drawings(files, draw) if draw else {}
    outcomes = progress(captioner.caption_all(files), "caption", "photo", len(files))
    captions = {}
    for file, outcome in zip(files, outcomes, strict=True):
        if not isinstance(outcome, Exception):
            captions[file] = outcome.text
            say((_as_json if as_json else _as_text)(file, outcome, explain), sys.stdout)
            if drawings:
                captioner.draw(file, outcome).save(drawings[file], quality=90)
        elif as_json:
            say(json.dumps({"file": str(file), "error": str(outcome)}), sys.stdout)
        else:
            say(f"Error: {outcome}", sys.stderr)
    if results:
        write_results(results, {names[file]: text for file, text in captions.items()})
    raise Exit(0 if captions.keys() == set(files) else 1)


def workspace_model() -> Path | None:
    """The model that was trained here, unless it is the demo's, which knows only drawings."""
    from snoc.captioner.model import Settings

    if not WORKSPACE_MODEL.is_dir():
        return None
    if Settings.load(WORKSPACE_MODEL).trained_on_drawings:
        log.info(f"Using the starter model, since {WORKSPACE_MODEL} knows only drawings.")
        return None
    log.info(f"Using this workspace's model, {WORKSPACE_MODEL}.")
    return WORKSPACE_MODEL


def _drawings(files: list[Path], folder: Path) -> dict[Path, Path]:
    """Photos of several folders may share a name, so the later ones are numbered."""
    folder.mkdir(parents=True, exist_ok=True)
    uses, drawings = Counter[str](), {}
    for file in dict.fromkeys(files):
        uses[file.stem.lower()] += 1
        number = uses[file.stem.lower()]
        drawings[file] = folder / f"{file.stem}.boxes{number if number > 1 else ''}.jpg"
    return drawings


def _files(path: Path) -> list[Path]:
    from snoc.datasets.folders import photo_names

    files = [path / name for name in photo_names(path)] if path.is_dir() else [path]
    if not files:
        raise SnocError(f"{path} holds no photos.")
    return files


def _as_json(file: Path, caption: "Caption", explain: bool) -> str:
    words = {"words": [asdict(word) for word in caption.words]} if explain else {}
    return json.dumps({"file": str(file), "caption": caption.text, **words})


def _as_text(file: Path, caption: "Caption", explain: bool) -> str:
    return "\n".join([f"{file}: {caption.text}", *map(_origin, caption.words if explain else [])])


def _origin(word: "Word") -> str:
    origin = "generated"
    if word.box:
        origin = f"retrieved from the box ({', '.join(f'{side:.2f}' for side in word.box)})"
    through = f' through "{word.proxy}"' if word.proxy else ""
    return f"  {word.text:<16}{word.probability:5.2f}  {origin}{through}"
