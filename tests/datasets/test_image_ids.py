import json
from pathlib import Path

import pytest

from snoc.datasets.image_ids import image_ids
from snoc.runtime.errors import SnocError

FILES = [Path("week/mon/1.jpg"), Path("week/tue/1.jpg")]


def listing(folder, *names):
    images = [{"id": id, "file_name": name} for id, name in enumerate(names)]
    (path := folder / "ids.json").write_text(json.dumps({"images": images}), "utf-8-sig")
    return path


def test_photos_of_one_name_are_told_apart_by_their_folders(tmp_path):
    assert list(image_ids(FILES, listing(tmp_path, "tue/1.jpg", "mon/1.jpg")).values()) == [1, 0]


def test_two_photos_never_share_an_id(tmp_path):
    with pytest.raises(SnocError, match=r"no id of its own for week/mon/1\.jpg, week/tue"):
        image_ids(FILES, listing(tmp_path, "1.jpg"))
