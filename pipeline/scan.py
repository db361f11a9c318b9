"""List the photos with their content hash and size, and find those that cannot be read."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.datasets.photos import save_photos, scan
from snoc.objects.folders import split_examples


def main(params: Params) -> None:
    skip = params.data.on_bad_image == "skip"
    photos = scan(params.data.images, params.data.donors, skip)
    if params.objects.folder:
        photos = split_examples(params.objects.folder, params.objects.aside, skip).among(photos)
    save_photos(photos, paths.PHOTOS)


if __name__ == "__main__":
    run(main)
