"""Constrained against plain beam search, on the test split. Run it in a finished workspace."""

import time
from pathlib import Path

from snoc.captioner.model import Model
from snoc.datasets.dataset import Dataset
from snoc.decoding.captions import decode
from snoc.memory.scenes import Scenes

DATA = Path("data")
STORES = ("features", "regions", "detections", "memory")


def main() -> None:
    model = Model.load(DATA / "models" / "snoc")
    rows = Dataset.load(DATA / "dataset.json").splits["test"].rows
    scenes = Scenes.open(*(DATA / f"{name}.zarr" for name in STORES)).take(rows)
    decode(model.network, scenes.take(range(8)), model.settings.decode)  # pays for the imports
    seconds = {}
    for constrain in (False, True):
        params = model.settings.decode.model_copy(update={"constrain": constrain})
        start = time.process_time()
        decode(model.network, scenes, params)
        seconds[constrain] = time.process_time() - start
    print(
        f"{len(scenes)} photos: plain {seconds[False]:.1f} s, constrained {seconds[True]:.1f} s, "
        f"ratio {seconds[True] / seconds[False]:.2f}"
    )


if __name__ == "__main__":
    main()
