"""What `detect`, `pool` and `encode` do."""

from collections.abc import Callable, Sequence
from pathlib import Path

from snoc.datasets.photos import Photo
from snoc.extraction.cached import CachedEncoder
from snoc.extraction.stores import store_features, store_regions
from snoc.objects.chain import Chain
from snoc.store.regions import load_regions
from snoc.vision.encoders import make_encoder
from snoc.vision.params import DetectorParams, EncoderParams, Precision


def load(precision: Precision) -> Callable[[Sequence[Photo], Path], None]:
    params = DetectorParams(precision=precision)
    chain = Chain.of(params)
    encoder = CachedEncoder(make_encoder(EncoderParams(precision=precision)))

    def extract(photos: Sequence[Photo], folder: Path) -> None:
        chain.store(folder / "detections.zarr", photos)
        regions = load_regions(folder / "detections.zarr")
        store_regions(folder / "regions.zarr", photos, regions, encoder)
        store_features(folder / "features.zarr", photos, encoder)

    return extract
