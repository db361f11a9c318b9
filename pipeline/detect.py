"""Find the most confident boxes of each photo."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.backbones.detectors import make_detector
from snoc.backbones.encoders import check_encoder
from snoc.datasets.photos import load_photos
from snoc.extraction.stores import store_detections


def main(params: Params) -> None:
    # A mistake there must not wait for hours of detection. The boxes do not depend on it.
    check_encoder(params.encoder)
    detector = make_detector(params.detector)
    store_detections(paths.DETECTIONS, load_photos(paths.PHOTOS), detector, params.detector.top)


if __name__ == "__main__":
    run(main)
