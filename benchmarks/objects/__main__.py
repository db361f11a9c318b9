"""How well, and at what cost, snoc names objects that are taught by example or by name.

SHARED has own-objects/ and coco-sample/. Each object is taught under a made-up name. A photo is
right if it gets the names of its objects and no other taught name.
"""

import argparse
from itertools import chain
from pathlib import Path

from benchmarks.objects import coco, own
from benchmarks.objects.naming import Namer
from benchmarks.objects.scale import scale

PARTS = ("all", "halves", "scenes", "everyday", "kinds", "names", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, metavar="SHARED")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--tuning", action="store_true", help="on val and the tuning halves")
    parser.add_argument("--photos", type=int, help="only so many of the sample's split")
    parser.add_argument("--examples", type=int, default=5, help="of each of the sample's objects")
    parser.add_argument("--model", help="default: general")
    parser.add_argument("--undecoded", action="store_true", help="count what is recognised")
    options = parser.parse_args()

    folder, split = options.shared / "coco-sample", "val" if options.tuning else "test"
    sample = coco.Sample(folder, split, slice(options.photos))
    sets = own.own_sets(options.shared, options.tuning)
    namer = Namer(options.model, not options.undecoded)
    judged = {}
    for part, measure in (("all", own.all_taught), ("halves", own.half_taught)):
        if part in options.only:
            judged |= {f"{each.title}, {part}": measure(each, namer) for each in sets}
    if judged:
        for title, names in (judged | {"Together": [*chain(*judged.values())]}).items():
            own.calibration(title, names)
    if "scenes" in options.only:
        own.in_scenes(sets[0], namer, folder, split)
    if "everyday" in options.only:
        own.in_everyday_photos(sets, namer, sample.photos)
    if "kinds" in options.only:
        coco.by_example(sample, namer, options.examples)
    if "names" in options.only:
        coco.by_name(sample)
    if "scale" in options.only:
        scale(sets, [*sample.photos[:5], *sets[0].photos[:60:15]], options.model)


if __name__ == "__main__":
    main()
