import errno
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snoc.runtime.errors import DamagedError, SnocError
from snoc.store.files import Format, atomic, digest, file_sha256

KIND = Format("test list", 2)

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "new" / "file"
    with atomic(path) as scratch:
        scratch.write_text("whole")
        assert not path.exists()
    assert path.read_text() == "whole"
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def fill_the_disk():
        with atomic(path) as scratch:
            scratch.write_text("ne")
            raise OSError("No space left on device")

    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(OSError, match="No space"):
        fill_the_disk()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_that_fails_names_the_file_and_not_its_scratch_file(tmp_path):
    with (
        pytest.raises(OSError, match=r"No space left.*scores\.json"),
        atomic(tmp_path / "scores.json"),
    ):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_folder_that_another_run_clears_during_a_write_stops_nothing(tmp_path):
    with atomic(tmp_path / "checkpoints/last.pt") as scratch:
        scratch.write_text("weights")
        shutil.rmtree(tmp_path / "checkpoints")
    assert list(tmp_path.iterdir()) == []


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with atomic(tmp_path / "file") as last, atomic(tmp_path / "file") as first:
        last.write_text("last")
        first.write_text("the first to finish")
    assert (tmp_path / "file").read_text() == "last"


def test_hashes_are_stable(tmp_path):
    (tmp_path / "file").write_bytes(b"abc")
    assert file_sha256(tmp_path / "file").startswith("ba7816bf8f01cfea414140de5dae2223")
    assert digest({}) == "44136fa355b3678a1146"
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})


def test_a_document_starts_with_its_format_and_version(tmp_path):
    KIND.write(tmp_path / "file", {"name": "café"})
    expected = '{"format": "test list", "version": 2, "name": "café"}\n'
    assert (tmp_path / "file").read_bytes() == expected.encode()


def test_a_file_name_that_is_not_utf8_can_be_stored(tmp_path):
    KIND.write(tmp_path / "file", {"name": "caf\udce9.jpg"})
    assert KIND.read(tmp_path / "file") == {"name": "caf\udce9.jpg"}


def test_an_older_version_is_read(tmp_path):
    Format("test list", 1).write(tmp_path / "file", {"n": 1})
    assert KIND.read(tmp_path / "file") == {"n": 1}


@pytest.mark.parametrize(
    ("written_as", "message"),
    [
        (Format("test list", 3), "has test list format 3, but this snoc reads up to 2. Upgrade"),
        (Format("model", 1), "is a model file, where a test list file was expected"),
    ],
)
def test_a_newer_version_or_another_kind_is_refused(tmp_path, written_as, message):
    written_as.write(tmp_path / "file", {})
    with pytest.raises(SnocError, match=message):
        KIND.read(tmp_path / "file")


@pytest.mark.parametrize("content", [b"", b'{"format": "test li', b"[]", b"{}", b"3", b"\xff\x00"])
def test_a_damaged_document_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(DamagedError, match="is damaged"):
        KIND.read(tmp_path / "file")


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(json_values)
def test_a_document_gives_back_what_was_written(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "document.json"
    KIND.write(path, {"value": value})
    assert KIND.read(path) == {"value": value}
