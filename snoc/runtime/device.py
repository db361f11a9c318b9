"""Where the networks run."""

import logging
import shutil
from functools import cache

import torch

log = logging.getLogger(__name__)


@cache
def best_device() -> torch.device:
    """A CUDA GPU where torch can use one, else the CPU. `CUDA_VISIBLE_DEVICES=` forces the CPU."""
    try:
        # Not `cuda.is_available()`, which is also true for a card that this build has no code for.
        (torch.ones(1, device="cuda") + 1).item()
    except (RuntimeError, AssertionError) as error:
        if shutil.which("nvidia-smi"):
            log.warning(
                f"This machine has an NVIDIA driver, but torch {torch.__version__} cannot use a "
                f"GPU ({str(error).splitlines()[0]}), so snoc runs on the CPU. pytorch.org lists "
                "the build for your driver."
            )
        return torch.device("cpu")
    return torch.device("cuda")
