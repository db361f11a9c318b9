import numpy as np
import pytest

from snoc.runtime.errors import DamagedError, SnocError
from snoc.store.files import Format
from snoc.store.tensors import load_tensors, save_tensors

KIND = Format("test weights", 1)
ARRAYS = {"weight": np.arange(6, dtype=np.float32).reshape(2, 3).T, "steps": np.array(7)}


@pytest.fixture
def path(tmp_path):
    save_tensors(tmp_path / "weights", KIND, ARRAYS)
    return tmp_path / "weights"


def test_arrays_come_back(path):
    loaded = load_tensors(path, KIND)
    assert {name: array.tolist() for name, array in loaded.items()} == {
        "weight": [[0, 3], [1, 4], [2, 5]],
        "steps": 7,
    }


def test_the_same_arrays_give_the_same_bytes(path, tmp_path):
    save_tensors(tmp_path / "again", KIND, dict(reversed(ARRAYS.items())))
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: data.replace(b"steps", b"steqs"),
    ],
    ids=["empty", "truncated", "value", "name"],
)
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DamagedError, match="is damaged"):
        load_tensors(path, KIND)


def test_a_missing_or_newer_file_is_refused(tmp_path):
    with pytest.raises(DamagedError, match="is missing"):
        load_tensors(tmp_path / "weights", KIND)
    save_tensors(tmp_path / "weights", Format("test weights", 2), ARRAYS)
    with pytest.raises(SnocError, match="Upgrade snoc"):
        load_tensors(tmp_path / "weights", KIND)
