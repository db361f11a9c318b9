"""Fetch COCO, or link to the copy that the user has."""

import os
import shutil
from pathlib import Path

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.sources.coco import fetch_coco, holds_coco, link_coco


def main(params: Params) -> None:
    (edition,) = params.source.download
    if paths.COCO.exists():  # DVC keeps an output that persists.
        shutil.rmtree(paths.COCO)
    # A queued experiment runs in a copy without the data, and this names the workspace itself.
    workspace, copy = Path(os.environ.get("DVC_ROOT", "")), params.source.local_copy
    if holds_coco(edition, workspace / paths.COCO):
        link_coco(workspace / paths.COCO, paths.COCO)
    else:
        fetch_coco(edition, paths.COCO, copy and workspace / copy)


if __name__ == "__main__":
    run(main)
