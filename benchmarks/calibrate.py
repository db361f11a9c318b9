"""python -m benchmarks.calibrate PHOTO...: make the int8 ranges of the two default networks.

They go into snoc/backbones/runtimes/ranges, under each model's revision. Give about 30 photos of
everyday scenes, none of which is used for scoring.
"""

import sys
from pathlib import Path

from snoc.backbones.detectors.detr import Detr
from snoc.backbones.encoders.huggingface import TransformersEncoder
from snoc.backbones.params import DetectorParams, EncoderParams
from snoc.backbones.runtimes.calibration import measure_ranges, save_ranges
from snoc.backbones.runtimes.openvino import RANGES, converted
from snoc.datasets.photos import open_image


def main(files: list[str]) -> None:
    # In int8, DETR's linear layers are no faster and move its boxes.
    networks = {
        "Convolution": Detr(DetectorParams()),
        "MatMul": TransformersEncoder(EncoderParams()),
    }
    for kind, network in networks.items():
        photos = (network.resized(open_image(Path(file))) for file in files)
        ranges = measure_ranges(converted(network.frozen), kind, photos)
        path = RANGES / f"{network.frozen.identity['revision']}.safetensors"
        save_ranges(ranges, path)
        print(f"{path}: {len(ranges)} layers")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
