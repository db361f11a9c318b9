"""`snoc caption`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from snoc.console import progress
from snoc.errors import SnocError

if TYPE_CHECKING:
    from snoc.decoding.results import Caption, Word


def caption(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, or folders of them.")],
    model: Annotated[Path, Option(help="A trained model's folder.")] = Path("data/models/snoc"),
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a photo.")] = False,
    explain: Annotated[bool, Option("--explain", help="Say where each word came from.")] = False,
) -> None:
    """Caption photos with a trained model."""
    from snoc.captioner.captioner import Captioner

    files = [file for path in paths for file in _files(path)]
    results = progress(Captioner(model).caption_all(files), "caption", "photo", len(files))
    failed = False
    for file, result in zip(files, results, strict=True):
        if isinstance(result, Exception):
            failed = True
            if as_json:
                print(json.dumps({"file": str(file), "error": str(result)}), flush=True)
            else:
                print(f"Error: {result}", file=sys.stderr)
        else:
            print((_as_json if as_json else _as_text)(file, result, explain), flush=True)
    raise Exit(int(failed))


def _files(path: Path) -> list[Path]:
    from snoc.datasets.photos import photo_names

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
