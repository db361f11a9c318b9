"""Fetch COCO, or link to the copy that the user has."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.sources.coco import fetch_coco


def main(params: Params) -> None:
    (edition,) = params.source.download
    fetch_coco(edition, paths.COCO, params.source.local_copy)


if __name__ == "__main__":
    run(main)
