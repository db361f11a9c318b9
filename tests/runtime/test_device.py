import pytest
import torch

from snoc.runtime.device import Batcher, best_device
from snoc.runtime.errors import SnocError


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's GPU works")
@pytest.mark.parametrize("has_driver", [False, True])
def test_a_gpu_that_torch_cannot_use_gives_a_warning(has_driver, tmp_path, monkeypatch, caplog):
    if has_driver:
        (tmp_path / "nvidia-smi").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert best_device.__wrapped__().type == "cpu"
    assert ("cannot use a GPU" in caplog.text) == has_driver


def with_room_for(most):
    def work(batch):
        if len(batch) > most:
            raise torch.OutOfMemoryError
        return list(batch)

    return work


def test_batches_halve_until_they_fit_and_stay_small(caplog):
    batcher = Batcher(8, "")
    assert list(batcher.map(with_room_for(3), 5)) == [[0, 1], [2, 3], [4]]
    assert list(batcher.map(with_room_for(100), 3)) == [[0, 1], [2]]
    assert caplog.messages == ["The GPU ran out of memory. Going on in batches of 2."]


def test_one_item_that_does_not_fit_is_an_error_with_the_way_out():
    with pytest.raises(SnocError, match=r"batches of one\. Lower the size, or use the CPU"):
        list(Batcher(4, "Lower the size").map(with_room_for(0), 4))
