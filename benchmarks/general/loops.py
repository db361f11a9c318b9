"""python -m benchmarks.general.loops MODEL PHOTO...: a plain loop over that model's networks.

For `general` it captions with the vision-language model alone. For `small` it only runs the
detector and the encoder. Like `snoc caption`, it prints a line for each photo that is done.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path


def vision_language_model(photos: Sequence[Path]) -> Iterator[str]:
    from benchmarks.general.models import PROMPTS
    from benchmarks.general.plain import PlainModel

    model = PlainModel()
    return (model.caption(photo, PROMPTS[0]) for photo in photos)


def detector_and_encoder(photos: Sequence[Path]) -> Iterator[str]:
    from benchmarks.extraction import baseline
    from snoc.datasets.photos import Photo

    extract = baseline.load()
    with tempfile.TemporaryDirectory() as folder:
        for photo in photos:
            extract([Photo.read(photo.parent, photo.name)], Path(folder))
            yield photo.name


LOOPS = {"general": vision_language_model, "small": detector_and_encoder}

if __name__ == "__main__":
    for line in LOOPS[sys.argv[1]]([Path(photo) for photo in sys.argv[2:]]):
        print(repr(line), flush=True)
