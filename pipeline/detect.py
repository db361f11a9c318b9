"""Find the most confident boxes of each photo."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.backbones.encoders import check_encoder
from snoc.datasets.photos import load_photos
from snoc.objects.chain import Chain


def main(params: Params) -> None:
    # A mistake there must not wait for hours of detection. The boxes do not depend on it.
    check_encoder(params.encoder)
    Chain.of(params.detector).store(paths.DETECTIONS, load_photos(paths.PHOTOS))


if __name__ == "__main__":
    run(main)
