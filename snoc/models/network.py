"""A cell with its vocabulary: what training makes, and how it is stored."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from snoc.language.lexicon import normalise
from snoc.language.tokenizer import Tokenizer
from snoc.language.vocabulary import Vocabulary
from snoc.memory.scenes import Scenes
from snoc.models.batch import SceneBatch
from snoc.models.cell import Cell, Sizes
from snoc.models.lrcn import LRCN
from snoc.models.params import ModelParams
from snoc.models.switchable import SwitchableLSTM
from snoc.models.updown import UpDown
from snoc.runtime.device import best_device
from snoc.runtime.errors import DamagedError
from snoc.scene.detections import Ints
from snoc.store.files import Format
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("network", 2)


def make_cell(params: ModelParams, sizes: Sizes) -> Cell:
    match params.cell:
        case "switchable":
            return SwitchableLSTM(params, sizes)
        case "lrcn":
            return LRCN(params, sizes)
        case "updown":
            return UpDown(params, sizes)


@dataclass(frozen=True)
class Network:
    cell: Cell
    vocabulary: Vocabulary

    @property
    def device(self) -> torch.device:
        return next(self.cell.parameters()).device

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.cell.tokenizer(self.vocabulary)

    def batch(self, scenes: Scenes) -> SceneBatch:
        return SceneBatch.of(scenes, self._class_tokens, self.device)

    @cached_property
    def _class_tokens(self) -> Ints:
        nouns = [normalise(noun.singular) for noun in self.vocabulary.spoken]
        return np.array([self.tokenizer.encode(noun)[0] for noun in nouns])

    def save(self, folder: Path) -> None:
        weights = {name: value.cpu().numpy() for name, value in self.cell.trained_weights().items()}
        save_tensors(folder / "weights.safetensors", FORMAT, weights)
        description = {
            "model": self.cell.params.model_dump(mode="json"),
            "sizes": self.cell.sizes._asdict(),
            "vocabulary": self.vocabulary.to_json(),
        }
        FORMAT.write(folder / "network.json", description)

    @classmethod
    def load(cls, folder: Path) -> "Network":
        description = FORMAT.read(folder / "network.json")
        weights = load_tensors(folder / "weights.safetensors", FORMAT)
        try:
            cell = make_cell(ModelParams(**description["model"]), Sizes(**description["sizes"]))
            cell.restore({_present(name): torch.tensor(value) for name, value in weights.items()})
            vocabulary = Vocabulary.from_json(description["vocabulary"])
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise DamagedError(
                folder, "is damaged: network.json does not describe weights.safetensors."
            ) from None
        return cls(cell.to(best_device()).eval(), vocabulary)


def _present(name: str) -> str:
    """In version 1, the switch's weights stood among the cell's own."""
    moved = name.startswith(("addressing.", "to_switch.", "to_plural.", "traits_to_plural."))
    return f"switch.{name}" if moved else name
