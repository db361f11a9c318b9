"""What DVC does with the `download` stage. A copy of two photos stands in for COCO."""

import json
import shutil

import pytest

from tests.pipeline.workspace import Workspace

pytestmark = pytest.mark.xdist_group("coco")

STAGE, PHOTO = "download@coco-5k", b"the bytes of a photo"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    copy = tmp_path_factory.mktemp("coco") / "copy"
    images = [{"id": id, "file_name": f"{id}.jpg"} for id in (1, 2)]
    annotations = [{"image_id": id, "caption": "a photo"} for id in (1, 2)]
    for name, content in {
        "val2017/1.jpg": PHOTO,
        "val2017/2.jpg": PHOTO,
        "annotations/captions_val2017.json": json.dumps(
            {"images": images, "annotations": annotations}
        ).encode(),
    }.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(content)
    workspace = Workspace.init(copy.parent / "work", "--preset", "coco-5k")
    workspace.set({"source": {"local_copy": "../copy"}})
    (stale := workspace.folder / "data/coco/images/of another edition.jpg").parent.mkdir(
        parents=True
    )
    stale.touch()
    workspace.run("dvc", "repro", STAGE)
    workspace.commit()
    shutil.rmtree(copy)  # From here on, a stage that looks for COCO anew fails.
    return workspace


def test_the_folder_holds_one_edition_alone(workspace):
    photos = (workspace.folder / "data/coco/images").iterdir()
    assert sorted(path.name for path in photos) == ["1.jpg", "2.jpg"]


def test_an_experiment_in_a_copy_links_to_the_workspaces_photos(workspace):
    assert workspace.stages_run_by("dvc", "exp", "run", "--temp", "-S", "seed=1", STAGE) == [STAGE]
    assert ".jpg" not in workspace.run("git", "rev-list", "--all", "--objects").stdout


def test_a_forced_commit_stores_no_photo(workspace):
    workspace.run("dvc", "commit", "--force", STAGE)
    stored = filter(lambda path: path.is_file(), workspace.folder.glob(".dvc/cache/**/*"))
    assert [path for path in stored if path.read_bytes() == PHOTO] == []
