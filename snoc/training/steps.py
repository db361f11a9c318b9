"""One step of the optimiser, in a way that suits the device."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from snoc.runtime.device import Batcher, half_precision, is_gpu
from snoc.runtime.parallel import ahead
from snoc.runtime.system_errors import is_gpu_full
from snoc.scene.detections import Ints

LOSS_SCALE = 1024.0  # at first; it keeps small gradients from vanishing in half precision


class Objective(Protocol):
    name: str

    def batches(self, rng: np.random.Generator) -> Sequence[Ints]:
        """One epoch; the same number of batches each time."""

    def load(self, batch: Ints) -> Any:
        """Its tensors, on the device. This may run on another thread, and draws no chance."""

    def loss(self, loaded: Any) -> Tensor:
        """A sum over the batch, so that its parts' losses add up. A part may be tried twice."""

    def divisor(self, batch: Ints) -> float:
        """What makes a mean of that sum."""

    def report(self) -> Mapping[str, float]:
        """The figures of the epoch that has just ended."""


class Stepper:
    """A batch that the GPU has no room for is taken in parts, whose gradients add up."""

    def __init__(
        self, optimiser: torch.optim.Optimizer, objective: Objective, clip: float, half: bool
    ) -> None:
        self._optimiser, self._objective, self._clip = optimiser, objective, clip
        self._weights = optimiser.param_groups[0]["params"]
        self._device = self._weights[0].device
        self._half = half and is_gpu(self._device)
        self._batcher = Batcher(1 << 30, "Lower model.width")

    def epoch(self, batches: Sequence[Ints]) -> Iterator[tuple[Ints, list[Any]]]:
        """Each batch with its loaded parts. Threads load them ahead of a GPU."""
        # A new one each epoch, so that a checkpoint need not hold it.
        self._scaler = torch.GradScaler(self._device.type, LOSS_SCALE, enabled=self._half)
        loaded = ahead(self._load, batches) if is_gpu(self._device) else map(self._load, batches)
        return zip(batches, loaded, strict=True)

    def backward(self, batch: Ints, parts: list[Any]) -> None:
        """Leave the batch's clipped gradient on the weights."""
        while not self._fits(batch, parts):
            size = -(-len(batch) // len(parts))
            if size <= self._batcher.size:  # Else it was loaded before the last halving.
                self._batcher.halve(size)
            parts = self._load(batch)
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._weights, self._clip, foreach=True)

    def step(self) -> None:
        self._scaler.step(self._optimiser)
        self._scaler.update()

    def _load(self, batch: Ints) -> list[Any]:
        parts = np.array_split(batch, -(-len(batch) // self._batcher.size))
        return [self._objective.load(part) for part in parts]

    def _fits(self, batch: Ints, parts: list[Any]) -> bool:
        self._optimiser.zero_grad()
        try:
            for part in parts:
                with half_precision(self._device, self._half):
                    loss = self._objective.loss(part) / self._objective.divisor(batch)
                self._scaler.scale(loss).backward()
        except RuntimeError as error:
            if not is_gpu_full(error):
                raise
            return False
        return True
