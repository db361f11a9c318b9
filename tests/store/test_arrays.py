import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st

from snoc.runtime.errors import DamagedError, SnocError
from snoc.store.arrays import SHARD_ROWS, ArrayStore
from snoc.store.files import Format

KIND = Format("test store", 1)
COUNT = SHARD_ROWS + 5
VALUES = np.random.default_rng(0).random((COUNT, 4), dtype=np.float32)
LAST_SHARD = "values/c/1/0"


def write(path, values=VALUES, kind=KIND):
    return ArrayStore.write(path, kind, ({"values": v} for v in values), len(values), {"top": 4})


def read(path):
    return ArrayStore.open(path, KIND)["values"]


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.fixture
def store(tmp_path):
    return write(tmp_path / "store.zarr").path


def test_rows_and_attributes_come_back(store):
    np.testing.assert_array_equal(read(store), VALUES, strict=True)
    assert ArrayStore.open(store, KIND).attrs == {"top": 4}


def test_a_mapped_array_has_the_same_rows_and_leaves_no_file(store):
    mapped = ArrayStore.open(store, KIND).mapped("values")
    np.testing.assert_array_equal(mapped, VALUES, strict=True)
    assert list(store.parent.iterdir()) == [store]


def test_the_same_rows_give_the_same_bytes_whatever_was_there(store, tmp_path):
    other = write(tmp_path / "other.zarr", np.ones((3 * SHARD_ROWS, 2))).path
    write(other)
    assert files(other) == files(store)


def test_a_missing_shard_is_not_read_as_zeros(store):
    (store / LAST_SHARD).unlink()
    with pytest.raises(DamagedError, match=f"{LAST_SHARD} is missing"):
        read(store)


def test_a_missing_shard_of_zeros_is_noticed_too(tmp_path):
    write(tmp_path, np.zeros((3, 2)))
    (tmp_path / "values/c/0/0").unlink()
    with pytest.raises(DamagedError, match="is missing"):
        read(tmp_path)


def test_a_shard_lost_after_opening_is_not_read_as_zeros(store):
    opened = ArrayStore.open(store, KIND)
    (store / LAST_SHARD).unlink()
    with pytest.raises(DamagedError, match="is missing"):
        opened["values"]


@pytest.mark.parametrize("kept", [0, 10, -1])
def test_an_empty_or_truncated_shard_is_refused(store, kept):
    shard = store / LAST_SHARD
    shard.write_bytes(shard.read_bytes()[:kept])
    with pytest.raises(DamagedError, match=f"{LAST_SHARD} has the wrong size"):
        read(store)


@pytest.mark.parametrize("position", [0, 50, -25, -20, -12, -1])  # data, index and checksums
def test_a_flipped_bit_in_a_shard_is_refused(store, position):
    damaged = bytearray((store / LAST_SHARD).read_bytes())
    damaged[position] ^= 1
    (store / LAST_SHARD).write_bytes(damaged)
    with pytest.raises(DamagedError, match="is damaged"):
        read(store)
    with pytest.raises(DamagedError, match="is damaged"):
        ArrayStore.open(store, KIND).mapped("values")


@pytest.mark.parametrize(("old", "new"), [("1029", "3029"), ('"/"', '"."'), ("shape", "shapd")])
def test_a_flipped_bit_in_an_arrays_description_is_refused(store, old, new):
    replace(store / "values/zarr.json", old, new)
    with pytest.raises(DamagedError, match="is damaged"):
        read(store)


def test_a_damaged_manifest_is_refused(store):
    replace(store / "manifest.json", "files", "filer")
    with pytest.raises(DamagedError, match="is damaged"):
        read(store)


def test_an_interrupted_write_leaves_no_store_that_opens(store):
    def rows():
        yield from ({"values": v} for v in VALUES[: SHARD_ROWS + 1])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ArrayStore.write(store, KIND, rows(), COUNT, {})
    with pytest.raises(DamagedError, match=r"manifest\.json is missing"):
        read(store)


def test_too_few_rows_leave_no_store_that_opens(tmp_path):
    with pytest.raises(ValueError, match="Expected 2 rows"):
        ArrayStore.write(tmp_path, KIND, [{"values": VALUES[0]}], 2, {})
    with pytest.raises(DamagedError):
        read(tmp_path)


def test_a_newer_store_asks_for_an_upgrade(tmp_path):
    write(tmp_path, kind=Format("test store", 2))
    with pytest.raises(SnocError, match="Upgrade snoc"):
        read(tmp_path)


@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(
    numpy_st.arrays(
        st.sampled_from(["float16", "float32", "int16", "int64", "bool"]),
        numpy_st.array_shapes(max_dims=3, max_side=4),
    )
)
def test_any_rows_come_back(tmp_path_factory, values):
    path = write(tmp_path_factory.getbasetemp() / "any.zarr", values).path
    np.testing.assert_array_equal(read(path), values, strict=True)
