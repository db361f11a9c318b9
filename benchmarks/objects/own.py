"""A user's own objects: each set has examples/ and test/, with a folder of photos for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.objects.composed import cluttered, compose
from benchmarks.objects.naming import Examples, Namer, Names, made_up

LET_IN = 0.15  # of the photos of untaught objects
BANDS = ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1))  # of scores


@dataclass(frozen=True)
class OwnSet:
    title: str
    names: dict[str, str]  # the made-up name of each folder
    examples: Examples
    photos: list[Path]
    tuning: np.ndarray  # which of the photos settings may be chosen on

    def truth(self, photo: Path) -> str:
        return self.names[photo.parent.name]

    def share(self, right: Sequence[bool], among: np.ndarray | bool = True) -> str:
        right, among = np.array(right), np.broadcast_to(among, len(right))
        rest = right[among & ~self.tuning]
        beside = f" ({rest.mean():.1%} of the {len(rest)} not tuned on)" if len(rest) else ""
        return f"{right[among].mean():.1%} of {among.sum()}{beside}"


def own_sets(shared: Path, tuning: bool) -> list[OwnSet]:
    sets: list[OwnSet] = []
    for folder in sorted((shared / "own-objects").iterdir()):
        objects, first = sorted((folder / "examples").iterdir()), sum(len(s.names) for s in sets)
        names = {path.name: made_up(first + place) for place, path in enumerate(objects)}
        examples = {names[path.name]: sorted(path.iterdir()) for path in objects}
        photos = sorted((folder / "test").glob("*/*"))[:: 2 if tuning else 1]
        tuned_on = tuning | (np.arange(len(photos)) % 2 == 0)
        sets.append(OwnSet(folder.name, names, examples, photos, tuned_on))
    return sets


def all_taught(own: OwnSet, namer: Namer) -> list[tuple[float, bool]]:
    named = namer(own.examples, own.photos)
    right = [[*names] == [own.truth(p)] for p, names in zip(own.photos, named, strict=True)]
    print(f"{own.title}, all {len(own.examples)} taught, right: {own.share(right)}", flush=True)
    return _judged(own, named)


def half_taught(own: OwnSet, namer: Namer) -> list[tuple[float, bool]]:
    examples = list(own.examples.items())
    taught = dict(examples[::2])
    known = np.array([own.truth(photo) in taught for photo in own.photos])

    offered = namer(taught, own.photos, min_similarity=0)
    best = np.array([max(names.values(), default=0) for names in offered])
    bar = np.sort(best[~known])[::-1][int(LET_IN * (~known).sum())]
    right = [
        [name for name, score in names.items() if score > bar] == [own.truth(photo)]
        for photo, names in zip(own.photos, offered, strict=True)
    ]
    print(f"{own.title}, half taught, right above {bar:.2f}: {own.share(right, known)}")

    counter = {"counter-examples": [photo for _, photos in examples[1::2] for photo in photos]}
    judged = []
    for title, objects in (("no threshold", taught), ("counter-examples", taught | counter)):
        named = namer(objects, own.photos)
        right = [[*names] == [own.truth(p)] for p, names in zip(own.photos, named, strict=True)]
        let_in = own.share([bool(names) for names in named], ~known)
        print(f"  {title}: right {own.share(right, known)}; untaught named {let_in}", flush=True)
        judged = judged or _judged(own, named)
    return judged


def calibration(title: str, judged: Sequence[tuple[float, bool]]) -> None:
    scores, right = np.array(judged).T
    bands = {f"{low}-{high}": right[(low < scores) & (scores <= high)] for low, high in BANDS}
    shares = [f"{band}: {own.mean():.0%} of {len(own)}" for band, own in bands.items() if len(own)]
    print(f"{title}, names that are right by their score: {', '.join(shares)}")


def in_scenes(own: OwnSet, namer: Namer, sample: Path, split: str) -> None:
    for count, share in ((1, 0.1), (2, 0.2)):
        pasted, images = zip(
            *compose(own.photos, cluttered(sample, split), count, share), strict=True
        )
        pairs = zip(pasted, namer(own.examples, images), strict=True)
        right = [set(names) == set(map(own.truth, photos)) for photos, names in pairs]
        print(f"{own.title}, {count} in a scene, each {share:.0%} of it: {own.share(right)}")


def in_everyday_photos(sets: Sequence[OwnSet], namer: Namer, photos: Sequence[Path]) -> None:
    examples = {name: photos for own in sets for name, photos in own.examples.items()}
    named = [bool(names) for names in namer(examples, photos)]
    print(f"With {len(examples)} taught, {sum(named)} of {len(named)} other photos get a name")


def _judged(own: OwnSet, named: Sequence[Names]) -> list[tuple[float, bool]]:
    pairs = zip(own.photos, named, strict=True)
    return [(score, name == own.truth(p)) for p, names in pairs for name, score in names.items()]
