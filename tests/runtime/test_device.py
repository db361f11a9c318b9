import pytest
import torch

from snoc.runtime.device import best_device


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's GPU works")
@pytest.mark.parametrize("has_driver", [False, True])
def test_a_gpu_that_torch_cannot_use_gives_a_warning(has_driver, tmp_path, monkeypatch, caplog):
    if has_driver:
        (tmp_path / "nvidia-smi").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert best_device.__wrapped__().type == "cpu"
    assert ("cannot use a GPU" in caplog.text) == has_driver
