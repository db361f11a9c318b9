"""Both papers' methods and ablations, as DVC experiments on the COCO sample."""

from typing import NamedTuple

from pipeline.ablations import SHARED, VARIANTS
from snoc.workspace.overlays import overlays
from snoc.workspace.params import flat


class Run(NamedTuple):
    models: list[str]  # whose captions are kept
    changes: list[str]
    against: str  # the captions that it is tested against


ARCHITECTURE = [f"{name}={value}" for name, value in flat(overlays(["snoc-architecture"])[-1])]
ARCHITECTURE = [change.replace("=None", "=null") for change in ARCHITECTURE]
NEAREST = "bottle:cup,bus:truck,couch:chair,microwave:oven,pizza:sandwich,racket:baseball bat"
FIXED = [*NEAREST.split(","), "suitcase:handbag", "zebra:giraffe"]
UP_DOWN = {
    "100": [],
    **{str(pairs): [f"fdm.augment.pairs={pairs}"] for pairs in (0, 1000)},
    "fixed": [f"fdm.confusion.fixed={FIXED}"],
    "replace": ["fdm.augment.sentences=replace"],
    "unconstrained": ["decode.constrain=false"],
}
# The other detectors' weights are not on the hub, and three other sizes of memory show the trend.
ABLATIONS = [name for name in VARIANTS if name not in ("ssd", "mask-rcnn", "memory-0", "memory-6")]

SEEDS = {f"seed-{seed}": Run(["snoc", "fdm"], [f"seed={seed}"], "threshold") for seed in range(3)}
RUNS = {
    **SEEDS,
    **{
        f"updown-{name}": Run(["fdm"], ["fdm.cell=updown", *changes], "updown-100.fdm")
        for name, changes in UP_DOWN.items()
    },
    "paper": Run(["snoc"], ARCHITECTURE, "snoc.snoc"),
    "paper-no-addressing": Run(["snoc"], [*ARCHITECTURE, "model.addressing=random"], "paper.snoc"),
    **{name: Run(["snoc"], SHARED + VARIANTS[name], "snoc.snoc") for name in ABLATIONS},
}
