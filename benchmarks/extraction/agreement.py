"""How near one extraction is to another of the same photos."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from snoc.scene.detections import Floats
from snoc.scene.regions import FeatureBank, Regions
from snoc.store.regions import load_regions, open_bank

CONFIDENT = (0.9, 0.7)  # from which a box may be a donor, and from which it joins a prototype
SAME_BOX = 0.8  # IoU


class Extracted(NamedTuple):
    regions: Regions
    bank: FeatureBank

    @classmethod
    def read(cls, folder: Path) -> "Extracted":
        if (folder / "detections.zarr").exists():
            bank = open_bank(folder / "features.zarr", folder / "regions.zarr")
            return cls(load_regions(folder / "detections.zarr"), bank)
        files = [dict(np.load(path)) for path in sorted(folder.glob("*.npz"))]
        arrays = {name: np.stack([file[name] for file in files]) for name in files[0]}
        regions = Regions.of(arrays["boxes"], arrays["scores"], arrays["labels"])
        return cls(regions, FeatureBank(arrays["feature"], np.concatenate(arrays["regions"])))


def agreement(reference: Extracted, other: Extracted) -> str:
    """The share of each one's confident boxes that the other has, and the features' cosines."""
    old, new = reference.regions, other.regions
    both = Regions._make(np.concatenate(pair, axis=1) for pair in zip(old, new, strict=True))
    top = old.labels.shape[1]
    iou = both.overlaps()[0][:, :top, top:] * (old.labels[:, :, None] == new.labels[:, None])
    kept, known = iou.max(2) >= SAME_BOX, iou.max(1) >= SAME_BOX
    lines = [
        f"score from {score}: {kept[old.scores >= score].mean():.1%} of the "
        f"{(old.scores >= score).sum()} reference boxes are there, and the reference has "
        f"{known[new.scores >= score].mean():.1%} of its {(new.scores >= score).sum()}"
        for score in CONFIDENT
    ]
    pairs = kept & (old.scores >= min(CONFIDENT))
    partners = np.take_along_axis(new.ids, iou.argmax(2), 1)
    regions = _cosine(reference.bank.regions[old.ids[pairs]], other.bank.regions[partners[pairs]])
    photos = _cosine(reference.bank.photos, other.bank.photos)
    lines.append(f"mean cosine: {photos:.4f} of global features, {regions:.4f} of those boxes'")
    return "\n".join(lines)


def _cosine(first: Floats, second: Floats) -> float:
    first, second = first.astype(np.float32), second.astype(np.float32)
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return float(((first * second).sum(1) / lengths).mean())
