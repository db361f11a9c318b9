"""What a thousand taught objects cost, against one."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from benchmarks.objects.naming import made_up
from benchmarks.objects.own import OwnSet
from snoc.datasets.photos import open_image

OBJECTS = 1000


def scale(sets: Sequence[OwnSet], photos: Sequence[Path], model: str | None) -> None:
    """Each object is three photos of a real one, so there are fewer distinct ones than names."""
    from snoc import Captioner

    triples = (
        triple
        for own in sets
        for name, examples in own.examples.items()
        for triple in combinations([*examples, *(p for p in own.photos if own.truth(p) == name)], 3)
    )
    every = list(triples)
    chosen = islice(np.random.default_rng(0).permutation(len(every)), OBJECTS)
    with tempfile.TemporaryDirectory() as scratch:
        for number, place in enumerate(chosen):
            (folder := Path(scratch, made_up(number))).mkdir()
            for position, path in enumerate(every[place]):
                (folder / f"{position}{path.suffix}").symlink_to(path.resolve())
        one = {made_up(0): Path(scratch, made_up(0))}
        seconds = _in_turns([Captioner(model, objects=given) for given in (one, scratch)], photos)
        print(
            f"A photo takes {seconds[0]:.2f} CPU-s with one object and {seconds[1]:.2f} with "
            f"{number + 1}: ratio {seconds[1] / seconds[0]:.2f}"
        )
        _unseen(photos[0]).save(photo := Path(scratch, "photo.png"))
        command = [sys.executable, "-m", "snoc", "caption", photo, "--objects", scratch]
        begun, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([*command, *(["--model", model] if model else [])], check=True)
        wall, cpu = time.perf_counter() - begun, sum(os.times()[2:4]) - before
        print(f"A second run captions a new photo in {wall:.1f} s, and {cpu:.1f} CPU-s")


def _in_turns(captioners: Sequence, photos: Sequence[Path]) -> np.ndarray:
    seconds = np.zeros((len(photos), len(captioners)))
    for row, path in enumerate(photos):
        for column, captioner in enumerate(captioners):
            image, start = _unseen(path), time.process_time()
            captioner.caption(image)
            seconds[row, column] = time.process_time() - start
    return seconds[1:].mean(0)  # The first photo loads the networks.


def _unseen(path: Path):
    """So that no cache knows it."""
    image = open_image(path)
    image.putpixel((0, 0), tuple(os.urandom(3)))
    return image
