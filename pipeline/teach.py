"""Find what each object's example photos have in common, so that the detector knows it."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.photos import load_photos
from snoc.objects.domain import teach_domain


def main(params: Params) -> None:
    photos = load_photos(paths.PHOTOS)
    teach_domain(photos, params.data, params.objects, params.detector).save(paths.TAUGHT)


if __name__ == "__main__":
    run(main)
