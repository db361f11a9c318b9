"""The optimisation loop. It resumes after its last finished epoch, with the same result."""

import logging
import math
import pickle
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from snoc.models.cell import Cell
from snoc.runtime.console import progress
from snoc.store.files import atomic
from snoc.training.params import TrainParams
from snoc.training.steps import Objective, Stepper

log = logging.getLogger(__name__)

Curve = list[dict[str, float]]  # one row an epoch

WARM_UP = 0.03  # the share of a cosine schedule over which the rate first rises


class Plan(NamedTuple):
    epochs: int
    lr: float
    cosine: bool
    weight_decay: float
    decoupled_weight_decay: float
    clip: float
    seed: int
    half_precision: bool  # on a GPU

    @classmethod
    def of(cls, params: TrainParams, seed: int) -> "Plan":
        shared = params.model_dump(include=set(cls._fields))
        if params.shrinkage is not None:
            shared["decoupled_weight_decay"] = params.shrinkage
        return cls(**shared, cosine=params.schedule == "cosine", seed=seed)

    def rate(self, done: float) -> float:
        """The learning rate once this share of training is done."""
        if not self.cosine:
            return self.lr
        return self.lr * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Weights that decay toward zero would slow a CPU down several times."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flushing_denormals()
def optimise(model: Cell, objective: Objective, plan: Plan, checkpoint: Path) -> Curve:
    trained = [weights for weights in model.parameters() if weights.requires_grad]
    optimiser = torch.optim.Adam(trained, weight_decay=plan.weight_decay, fused=True)
    curve = _resume(checkpoint, model, optimiser)
    stepper = Stepper(optimiser, objective, plan.clip, plan.half_precision)
    steps = len(objective.batches(np.random.default_rng(0)))
    remaining = range(len(curve) * steps, plan.epochs * steps)
    for step in progress(remaining, objective.name, "batch"):
        epoch, index = divmod(step, steps)
        if index == 0:  # All chance in an epoch comes from its number, so none is checkpointed.
            rng = np.random.default_rng([plan.seed, epoch])
            torch.manual_seed(int(rng.integers(2**31)))
            batches = stepper.epoch(objective.batches(rng))
            model.train()
        rate = optimiser.param_groups[0]["lr"] = plan.rate((step + 0.5) / (plan.epochs * steps))
        stepper.backward(*next(batches))
        for weights in trained:  # AdamW's decay, beside the L2 penalty of the papers
            weights.data.mul_(1 - rate * plan.decoupled_weight_decay)
        stepper.step()
        if index == steps - 1:
            model.eval()
            curve.append({"epoch": epoch + 1, **objective.report()})
            with atomic(checkpoint) as scratch, scratch.open("wb") as file:
                torch.save([model.trained_weights(), optimiser.state_dict(), curve], file)
    shutil.rmtree(checkpoint.parent, ignore_errors=True)
    model.eval()
    return curve


def _resume(checkpoint: Path, model: Cell, optimiser: torch.optim.Optimizer) -> Curve:
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            if archive.testzip():  # torch.load does not check the archive's checksums.
                return []
        saved: list[Any] = torch.load(checkpoint, "cpu", weights_only=True)
    except (OSError, RuntimeError, zipfile.BadZipFile, pickle.UnpicklingError):
        return []
    model.restore(saved[0])
    optimiser.load_state_dict(saved[1])
    log.info(f"Resuming after epoch {len(saved[2])}.")
    return list(saved[2])
