"""How well, and at what cost, a model names objects that are taught by example or by name.

SAMPLE has images/, captions.json, instances.json, splits/, donors/, and examples/ with a list of
donors for each object. The model's detector knows those objects, so its labels are withheld.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from snoc import Captioner
from snoc.backbones.protocols import Detector
from snoc.datasets.photos import open_image
from snoc.datasets.pictures import Picture
from snoc.extraction.cached import CachedDetector
from snoc.language.lexicon import Lexicon
from snoc.language.naming import naming
from snoc.runtime.errors import SnocError
from snoc.scene.detections import EMPTY, Detections
from snoc.scoring.bootstrap import Sample as Resampling
from snoc.scoring.f1 import ObjectTally, mentions
from snoc.store.files import read_lines


class Sample:
    def __init__(self, folder: Path, split: str, every: int, model: Path | None) -> None:
        self.model = model
        self.examples = {
            listing.stem: [folder / "donors" / name for name in read_lines(listing)]
            for listing in sorted((folder / "examples").glob("*.txt"))
        }
        self.objects = list(self.examples)
        self.made_up = [f"blicket {number}" for number in range(len(self.objects))]

        ids = [int(id) for id in read_lines(folder / "splits" / f"{split}.txt")][::every]
        coco, boxes = (
            json.loads((folder / f"{name}.json").read_bytes()) for name in ("captions", "instances")
        )
        files = {image["id"]: folder / "images" / image["file_name"] for image in coco["images"]}
        classes = {category["id"]: category["name"] for category in boxes["categories"]}
        references, boxed = defaultdict(list), defaultdict(list)
        for caption in coco["annotations"]:
            references[caption["image_id"]].append(caption["caption"])
        for box in boxes["annotations"]:
            boxed[box["image_id"]].append(classes[box["category_id"]])
        self.photos = [files[id] for id in ids]
        self.positive = named(self.objects, [references[id] for id in ids])
        self.lacking = ~self.positive & ~named(self.objects, [boxed[id] for id in ids])

    def captions(self, kind: type["LabelsWithheld"], **teaching: Any) -> list[str]:
        with mock.patch("snoc.objects.chain.CachedDetector", partial(kind, self.objects)):
            captioner = Captioner(self.model, **teaching)
        return [caption.text for caption in captioner.caption_all(self.photos)]

    def shots(self, count: int) -> dict[str, list[Path]]:
        lists = zip(self.made_up, self.examples.values(), strict=True)
        return {name: photos[:count] for name, photos in lists}

    def print_f1(self, title: str, names: Sequence[str], captions: Sequence[str]) -> None:
        predicted = named(names, [[caption] for caption in captions])
        tally = ObjectTally(self.objects, self.positive, predicted)
        f1, objects = tally.scores(Resampling.draw(np.arange(len(captions)), 1000))
        low, high = np.nanpercentile(100 * f1[1:], [2.5, 97.5])
        each = ", ".join(f"{name} {100 * s['f1'][0]:.0f}" for name, s in objects.items())
        print(f"{title}: F1 {100 * f1[0]:.1f} [{low:.1f}, {high:.1f}] ({each})", flush=True)

    def changed(self, captions: Sequence[str]) -> np.ndarray:
        return np.array(captions) != self._untaught

    @cached_property
    def _untaught(self) -> np.ndarray:
        return np.array(self.captions(LabelsWithheld))


def named(names: Sequence[str], texts: Sequence[Iterable[str]]) -> np.ndarray:
    return mentions(naming("snoc", names), names, texts)


class LabelsWithheld(CachedDetector):
    """The detector still draws its boxes around the objects, but has no class for them."""

    def __init__(self, withheld: Sequence[str], detector: Detector) -> None:
        super().__init__(detector)
        self._withheld = [*map(Lexicon.of(detector.classes).label, withheld)]

    def detections(self, photo: Picture) -> Detections:
        found = super().detections(photo)
        hidden = np.isin(found.labels, self._withheld)
        return found._replace(labels=np.where(hidden, EMPTY, found.labels))


class BoxesWithheld(LabelsWithheld):
    def detections(self, photo: Picture) -> Detections:
        found = super().detections(photo)
        return Detections._make(values[found.labels != EMPTY] for values in found)


def examples(sample: Sample) -> None:
    for count in (5, 1, 20):
        for kind, withheld in ((LabelsWithheld, "labels"), (BoxesWithheld, "boxes")):
            captions = sample.captions(kind, objects=sample.shots(count))
            sample.print_f1(f"{count} examples, {withheld} withheld", sample.made_up, captions)


def names(sample: Sample) -> None:
    captions = sample.captions(LabelsWithheld, find=sample.objects)
    sample.print_f1("By name, labels withheld", sample.objects, captions)
    print_changes("All at once by name", sample.changed(captions)[sample.lacking.all(1)])
    for place, name in enumerate(sample.objects):
        changed = sample.changed(sample.captions(LabelsWithheld, find=[name]))
        print_changes(f"The name {name}", changed[sample.lacking[:, place]])


def changes(sample: Sample) -> None:
    """A photo lacks an object if neither a true box nor a reference caption has it."""
    shots = sample.shots(5)
    for place, (name, photos) in enumerate(shots.items()):
        changed = sample.changed(sample.captions(LabelsWithheld, objects={name: photos}))
        print_changes(f"5 examples of {sample.objects[place]}", changed[sample.lacking[:, place]])
    changed = sample.changed(sample.captions(LabelsWithheld, objects=shots))
    print_changes("All at once by example", changed[sample.lacking.all(1)])


def print_changes(title: str, changed: np.ndarray) -> None:
    print(f"{title}: {changed.mean():.1%} of {len(changed)} other captions change", flush=True)


def refusals(sample: Sample) -> None:
    """How often five photos are said to have nothing in common: drawn by chance, or as listed."""
    chance = [sample.photos[i] for i in np.random.default_rng(0).permutation(len(sample.photos))]
    kinds = {
        "random photos": [chance[:150]],
        "examples": [p[:20] for p in sample.examples.values()],
    }
    for kind, lists in kinds.items():
        sets = [photos[i : i + 5] for photos in lists for i in range(0, len(photos) - 4, 5)]
        refused = sum(is_refused(photos, sample.model) for photos in sets)
        print(f"Five {kind}: {refused} of {len(sets)} sets are refused", flush=True)


def is_refused(photos: Sequence[Path], model: Path | None) -> bool:
    try:
        Captioner(model, objects={"blicket": photos})
    except SnocError as error:
        if "nothing in common" in str(error):
            return True
        raise
    return False


def scale(sample: Sample) -> None:
    """Seconds a photo with one object and with a hundred, which take turns on the same photos."""
    runs = [photos[i : i + 5] for i in range(16) for photos in sample.examples.values()]
    hundred = {f"blicket {n}": run for n, run in enumerate(islice(cycle(runs), 100))}
    one = dict(islice(hundred.items(), 1))
    captioners = [Captioner(sample.model, objects=objects) for objects in (one, hundred)]
    seconds = np.zeros(2)
    for number, path in enumerate(sample.photos[:9]):
        for place, captioner in enumerate(captioners):
            image = open_image(path)
            image.putpixel((0, 0), tuple(os.urandom(3)))  # so that no cache knows it
            start = time.perf_counter()
            captioner.caption(image)
            seconds[place] += (time.perf_counter() - start) / 8 if number else 0  # The first loads.
    print(
        f"A photo takes {seconds[0]:.3f} s with one object and {seconds[1]:.3f} s with a hundred: "
        f"ratio {seconds[1] / seconds[0]:.2f}"
    )


def start(sample: Sample) -> None:
    """Seconds to the command's first line, with the networks downloaded and nothing else cached."""
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "objects", "blicket")).mkdir(parents=True)
        for path in sample.examples[sample.objects[0]][:5]:
            (folder / path.name).symlink_to(path.resolve())
        command = [sys.executable, "-m", "snoc", "caption", sample.photos[0]]
        command += ["--model", sample.model] if sample.model else []
        for run, options in enumerate([[], ["--objects", folder.parent], ["--find", "blicket"]]):
            env, begun = os.environ | {"SNOC_CACHE_DIR": f"{scratch}/{run}"}, time.perf_counter()
            with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, env=env) as process:
                line, seconds = process.stdout.readline(), time.perf_counter() - begun
            assert line, "no caption"
            print(f"First caption, {options[0] if options else 'plain'}: {seconds:.1f} s")


PARTS = {part.__name__: part for part in (examples, names, changes, refusals, scale, start)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path, metavar="SAMPLE")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--split", default="test", help="tune on val")
    parser.add_argument("--every", type=int, default=1, help="take every Nth photo of the split")
    parser.add_argument("--model", type=Path, help="default: the starter")
    options = parser.parse_args()
    sample = Sample(options.sample, options.split, options.every, options.model)
    print(f"{len(sample.photos)} photos of {options.split}")
    for name in options.only:
        PARTS[name](sample)


if __name__ == "__main__":
    main()
