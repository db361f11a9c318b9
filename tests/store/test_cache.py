from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from snoc.store.cache import ExtractionCache

KEY = "ab12"
ENTRY = {
    "features": np.arange(3 * 2048, dtype=np.float32).reshape(3, 2048),
    "labels": np.array([7, 1], dtype=np.int16),
}


@pytest.fixture
def cache():
    return ExtractionCache({"model": "small"})


@pytest.fixture
def stored(cache):
    cache.put(KEY, ENTRY)
    [path] = cache.folder.rglob("*.npz")
    return path


def plain(entry):
    return entry and {name: (a.dtype, a.shape, a.tobytes()) for name, a in entry.items()}


def test_an_entry_is_found_by_the_same_extractor_and_key_only(stored):
    assert plain(ExtractionCache({"model": "small"}).get(KEY)) == plain(ENTRY)
    assert ExtractionCache({"model": "small"}).get("ab13") is None
    assert ExtractionCache({"model": "large"}).get(KEY) is None


def test_entries_are_under_the_cache_folder(stored, cache_dir):
    first, _, *rest = stored.relative_to(cache_dir).parts
    assert [first, *rest] == ["extraction", "ab", "ab12.npz"]


@pytest.mark.parametrize("kept", [0, 3, 100, 20_000, -1])
def test_a_truncated_entry_is_a_miss_until_it_is_written_again(cache, stored, kept):
    stored.write_bytes(stored.read_bytes()[:kept])
    assert cache.get(KEY) is None
    cache.put(KEY, ENTRY)
    assert plain(cache.get(KEY)) == plain(ENTRY)


@pytest.mark.parametrize("bit", [0x01, 0x02, 0x40])
def test_no_flipped_bit_gives_other_values(cache, stored, bit):
    whole = stored.read_bytes()
    for position in [*range(200), 10_000, *range(-330, 0)]:  # all headers, and some data
        damaged = bytearray(whole)
        damaged[position] ^= bit
        stored.write_bytes(damaged)
        assert plain(cache.get(KEY)) in (None, plain(ENTRY)), position


def test_pickled_objects_are_neither_written_nor_read(cache, stored):
    objects = np.array([{"a": 1}], dtype=object)
    with pytest.raises(ValueError, match="allow_pickle"):
        cache.put(KEY, {"objects": objects})
    assert plain(cache.get(KEY)) == plain(ENTRY)
    np.savez(stored, objects=objects)
    assert cache.get(KEY) is None


def test_runs_that_share_a_cache_always_read_whole_entries(cache):
    def write_and_read(_):
        cache.put(KEY, ENTRY)
        return plain(cache.get(KEY))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_read, range(40))) == [plain(ENTRY)] * 40
