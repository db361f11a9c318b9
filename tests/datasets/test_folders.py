from itertools import permutations

from snoc.datasets.folders import photo_names


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_images_of_other_kinds_are_counted_in_one_line(tmp_path, caplog):
    touch(tmp_path, "a.jpg", "a.CR2", "trip/b.cr2", "c.psd", "notes.txt", "clip.mp4", ".d.nef")
    assert photo_names(tmp_path) == ["a.jpg"]
    assert caplog.messages == [
        f"Image files passed over in {tmp_path}: 3 (2 .cr2, 1 .psd). "
        "Export them as JPEG to use them."
    ]


def test_folders_that_all_link_to_each_other_come_once_under_their_own_names(tmp_path):
    touch(tmp_path, *(f"{n}/a.jpg" for n in range(9)))
    for here, there in permutations(range(9), 2):
        (tmp_path / f"{here}/to-{there}").symlink_to(tmp_path / str(there))
    assert photo_names(tmp_path) == [f"{n}/a.jpg" for n in range(9)]
    assert photo_names(tmp_path / "0") == ["a.jpg", *(f"to-{n}/a.jpg" for n in range(1, 9))]


def test_links_that_fork_at_every_level_do_not_multiply(tmp_path):
    touch(tmp_path, *(f"{n}/a.jpg" for n in range(40)))
    for n in range(30):
        for name in "left", "right":
            (tmp_path / f"{n}/{name}").symlink_to(tmp_path / str(n + 1))
    assert len(photo_names(tmp_path / "0")) == 32  # The last has no links, so it comes twice.


def test_a_plain_folder_comes_under_each_of_its_names(tmp_path):
    touch(tmp_path, "all/a.jpg")
    (tmp_path / "train").symlink_to("all")
    assert photo_names(tmp_path) == ["all/a.jpg", "train/a.jpg"]
