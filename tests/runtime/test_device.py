from unittest.mock import Mock

import pytest
import torch

from snoc.runtime import device
from snoc.runtime.console import reporting
from snoc.runtime.device import Batcher, best_device
from snoc.runtime.errors import SnocError

# As torch words the failures of CUDA, cuBLAS and cuDNN.
FULL = [
    torch.OutOfMemoryError(),
    torch.AcceleratorError("CUDA error: out of memory\nCUDA kernel errors might be ..."),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
]
BUSY = torch.AcceleratorError("CUDA error: CUDA-capable device(s) is/are busy or unavailable")


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's GPU works")
@pytest.mark.parametrize("driver", [None, "nvidia-smi", "nvidiactl"])
def test_a_gpu_that_torch_cannot_use_gives_a_warning(driver, tmp_path, monkeypatch, caplog):
    if driver:
        (tmp_path / driver).touch(mode=0o755)
    monkeypatch.setattr(device, "NVIDIA_FILE", tmp_path / "nvidiactl")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert best_device.__wrapped__().type == "cpu"
    assert ("cannot use a GPU" in caplog.text) == bool(driver)


@pytest.mark.parametrize("error", [*FULL[:2], BUSY])
def test_a_gpu_that_others_have_taken_is_not_left_for_the_cpu(error, monkeypatch):
    monkeypatch.setattr(torch, "ones", Mock(side_effect=error))
    with pytest.raises(SnocError, match=r"taken by other programs(.|\n)*CUDA_VISIBLE_DEVICES"):
        best_device.__wrapped__()


def test_torch_takes_no_more_threads_than_the_container_has_cores(monkeypatch):
    monkeypatch.setattr(device, "allowed_cores", lambda: 3)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(torch, "set_num_threads", limit := Mock())
    best_device.__wrapped__()
    limit.assert_called_once_with(3)


def with_room_for(most, error=torch.OutOfMemoryError):
    def work(batch):
        if len(batch) > most:
            raise error
        return list(batch)

    return work


@pytest.mark.parametrize("error", FULL)
def test_batches_halve_until_they_fit_and_stay_small(error, caplog):
    batcher = Batcher(8, "")
    assert list(batcher.map(with_room_for(3, error), 5)) == [[0, 1], [2, 3], [4]]
    assert list(batcher.map(with_room_for(100), 3)) == [[0, 1], [2]]
    assert caplog.messages == ["The GPU ran out of memory. Going on in batches of 2."]


def test_one_item_that_does_not_fit_is_an_error_with_the_way_out():
    with pytest.raises(SnocError, match=r"batches of one\. Lower the size, or use the CPU"):
        list(Batcher(4, "Lower the size").map(with_room_for(0), 4))


def test_any_other_failure_is_not_taken_for_a_lack_of_memory():
    error = RuntimeError("CUDA error: an illegal memory access was encountered")
    with pytest.raises(RuntimeError, match="illegal"):
        list(Batcher(4, "").map(with_room_for(1, error), 4))


@pytest.mark.parametrize("error", FULL)
def test_a_full_gpu_outside_of_a_batch_is_one_message(error, capsys):
    with pytest.raises(SystemExit), reporting():
        raise error
    assert capsys.readouterr().err.startswith("Error: The GPU's memory is full.")
