"""Where the networks run."""

import logging
import shutil
from functools import cache

import torch

log = logging.getLogger(__name__)


@cache
def best_device() -> torch.device:
    """A CUDA GPU where torch can use one, else the CPU. `CUDA_VISIBLE_DEVICES=` forces the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    if shutil.which("nvidia-smi"):
        build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "the CPU only"
        log.warning(
            f"This machine has an NVIDIA driver, but torch {torch.__version__} (built for {build}) "
            "sees no GPU, so snoc runs on the CPU. pytorch.org lists the build for your driver."
        )
    return torch.device("cpu")
