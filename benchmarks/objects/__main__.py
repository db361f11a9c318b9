"""How often a taught name is right, how often a stranger gets one, and what teaching costs.

SHARED has own-objects/ and coco-sample/. A photo is right if it gets its object's name and no
other. Names are counted before decoding, and the part `captions` checks that captions agree.
"""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.objects.fit import fitted, individual_cases
from benchmarks.objects.sets import Examples, OwnSet, Sample, Shot, made_up, taught
from snoc import Captioner
from snoc.datasets.photos import OnDisk, open_image
from snoc.objects.lessons import Lessons
from snoc.objects.recognition.finder import Line, Recogniser, written
from snoc.scoring.bootstrap import Sample as Resampling
from snoc.scoring.metrics import ObjectTally
from snoc.store.files import read_lines, write_json

METRICS = Path(__file__).parents[1] / "metrics" / "objects.json"
SURE = 0.9

Named = list[tuple[str, bool, dict[str, float]]]  # each photo's object, if it is taught, and names


def named(known: Recogniser, shots: Iterable[Shot]) -> Named:
    names = {name.text for name in known.names}
    return [(name, name in names, written(known.mentions(photo))) for photo, name in shots]


def percent(flags: Iterable[bool]) -> float | None:
    return round(100 * np.mean(listed), 1) if (listed := [*flags]) else None


def tally(photos: Named) -> dict[str, float | None]:
    return {
        "right": percent([*names] == [own] for own, is_taught, names in photos if is_taught),
        "strangers_named": percent(bool(names) for _, is_taught, names in photos if not is_taught),
    }


def sure_names(photos: Named) -> dict[str, float | None]:
    names = [(score, name == own) for own, _, found in photos for name, score in found.items()]
    return {
        "right": percent(is_right for score, is_right in names if score > SURE),
        "share_of_right_names": percent(score > SURE for score, is_right in names if is_right),
    }


class Benchmark:
    """Each public method is a part."""

    def __init__(self, shared: Path) -> None:
        self._sets, self._sample = OwnSet.all_in(shared), Sample(shared, "test")
        self._cases = cache(lambda title: individual_cases(self._sets[title]))

    def sets(self) -> dict:
        """Each with weights that were fitted on the other sets alone."""
        found = {}
        for title, own in self._sets.items():
            teach = self._without(title)
            halves = [*chain(*(named(teach(half), own.shots) for half, _ in own.halves()))]
            warned = [*chain(*(named(teach(*lesson), own.shots) for lesson in own.halves()))]
            everything = teach(own.examples)
            found[title] = {
                "photos": len(own.shots),
                "half": tally(halves),
                "half_sure": sure_names(halves),
                "counter_examples": tally(warned),
                "all": tally(named(everything, own.shots)),
                "all_min_score_0": tally(named(replace(everything, line=Line(0)), own.shots)),
            }
        return found

    def scenes(self) -> dict:
        """Belongings that fill a tenth of a cluttered scene."""
        own = self._sets["dreambooth"]
        known, shots = self._without("dreambooth")(own.examples), own.shots
        return {"photos": len(shots), **tally(named(known, self._sample.composed(shots, 0.1)))}

    def kinds(self) -> dict:
        """Eight kinds of thing by five examples each, with no detector, on every fourth photo."""
        sample, known = self._sample, taught(self._sample.examples)
        found = [written(known.mentions(OnDisk(path))) for path in sample.photos[::4]]
        predicted = np.array([[name in names for name in sample.examples] for names in found])
        f1, kinds = ObjectTally(sample.kinds, sample.positives()[::4], predicted).scores(
            Resampling.draw(np.arange(len(found)), 1000)
        )
        return {
            "photos": len(found),
            "f1": round(100 * f1[0], 1),
            "interval": np.nanpercentile(100 * f1[1:], [2.5, 97.5]).round(1).tolist(),
            "each": {kind: np.nan_to_num(100 * s["f1"][0]).round(1) for kind, s in kinds.items()},
        }

    def captions(self) -> dict:
        """Twenty of each set, of photos that get a name. They are printed, to be read."""
        agreeing = []
        for own in self._sets.values():
            self._captioner.learn(Lessons.of(own.examples))
            known = self._captioner.request.taught
            shown = (p for p, _ in chain(own.shots[::4], own.shots[2::4]))
            photos = [*islice((p for p in shown if written(known.mentions(p))), 20)]
            for photo, caption in zip(photos, self._captioner.caption_all(photos), strict=True):
                print(json.dumps({"file": str(photo.path), "caption": caption.text}), flush=True)
                said = {name for name in own.examples if name in caption.text}
                agreeing.append(said == written(known.mentions(photo)).keys())
        return {"captions": len(agreeing), "with_the_counted_names": sum(agreeing)}

    def reading(self) -> dict:
        """Of such captions, model-labelled beside their photos by a reader that saw no code."""
        rows = [*map(json.loads, read_lines(Path(__file__).with_name("labels.jsonl")))]
        return {
            "captions": len(rows),
            "right_role": sum(row["role"] for row in rows),
            "right_role_and_true": sum(row["role"] and row["true"] for row in rows),
        }

    def scale(self) -> dict:
        """CPU-seconds of a new photo's caption. The thousand names share the sets' examples."""
        examples = [photos for own in self._sets.values() for photos in own.examples.values()]
        thousand = dict(zip(map(made_up, range(1000)), cycle(examples), strict=False))
        close_ups = [own.shots[0].photo.path for own in self._sets.values()]
        photos = [*self._sample.photos[:5], *close_ups]
        seconds = {}
        for count in (1, 1000):
            self._captioner.learn(Lessons.of(dict(islice(thousand.items(), count))))
            self._captioner.caption(photos[-1])  # loads the networks
            seconds[f"with_{count}"] = round(np.mean([*self._timed(photos)]), 2)
        return seconds | {"ratio": round(seconds["with_1000"] / seconds["with_1"], 2)}

    @cached_property
    def _captioner(self) -> Captioner:
        return Captioner()

    def _timed(self, photos: Sequence[Path]) -> Iterator[float]:
        for image in map(open_image, photos):
            image.putpixel((0, 0), tuple(os.urandom(3)))  # so that no cache knows it
            start = time.process_time()
            self._captioner.caption(image)
            yield time.process_time() - start

    def _without(self, title: str) -> Callable[..., Recogniser]:
        weights = fitted([*chain(*(self._cases(other) for other in self._sets if other != title))])

        def teach(examples: Examples, counter: Sequence[Path] = ()) -> Recogniser:
            known = taught(examples, counter)
            refitted = {**known.judge.weights, "individual": weights}
            return replace(known, judge=replace(known.judge, weights=refitted))

        return teach


def main() -> None:
    parts = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, metavar="SHARED")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    benchmark = Benchmark(options.shared)
    for part in options.only:
        found = {part: getattr(benchmark, part)()}
        earlier = json.loads(METRICS.read_bytes()) if METRICS.exists() else {}
        write_json(METRICS, earlier | found, indent=1)


if __name__ == "__main__":
    main()
