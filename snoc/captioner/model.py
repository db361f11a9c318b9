"""The model folder: all that captioning needs, wherever it is copied."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from snoc.backbones.packing import packed, unpacked
from snoc.backbones.params import DetectorParams, EncoderParams, PoolParams
from snoc.decoding.params import DecodeParams
from snoc.language.vocabulary import Vocabulary
from snoc.memory.params import MemoryParams
from snoc.memory.prototypes import Prototypes
from snoc.memory.scenes import Scenes
from snoc.memory.slots import Memory
from snoc.models.network import Network
from snoc.objects.background import Background
from snoc.runtime.errors import DamagedError, SnocError
from snoc.runtime.section import Section
from snoc.scene.regions import FeatureBank, Regions
from snoc.store.arrays import ArrayStore
from snoc.store.files import Format, digest, file_sha256
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("model", 1)
BACKGROUND = "background.safetensors"
PARTS = ("network.json", "weights.safetensors", "prototypes.safetensors", BACKGROUND)
STARTER = Path(__file__).parents[1] / "starter"

Extractor = TypeVar("Extractor", DetectorParams, EncoderParams)


class Settings(Section):
    detector: DetectorParams
    encoder: EncoderParams
    pool: PoolParams
    memory: MemoryParams
    decode: DecodeParams
    trained_on_drawings: bool

    @classmethod
    def load(cls, folder: Path) -> "Settings":
        if not (folder / "model.json").is_file():
            raise SnocError(
                f"{folder} is not a model folder: it has no model.json. "
                "`dvc repro` leaves one in data/models/snoc."
            )
        content = FORMAT.read(folder / "model.json")
        try:
            for role in ("detector", "encoder"):
                # A folder that names no precision was made before there was a choice.
                content[role] = {"precision": "exact"} | unpacked(content[role], role, folder)
            content.pop("checksums", None)
            return cls(**content)
        except (KeyError, TypeError, AttributeError, ValidationError):
            raise DamagedError(folder / "model.json", "is damaged.") from None


@dataclass(frozen=True)
class Model:
    network: Network
    prototypes: Prototypes
    background: Background  # for teaching it objects by example
    settings: Settings

    def scenes(self, bank: FeatureBank, regions: Regions) -> Scenes:
        sizes, found = self.network.cell.sizes, (bank.photos.shape[1], bank.regions.shape[1])
        if found != (sizes.feature, sizes.region):
            raise SnocError(
                f"This model reads features of {sizes.feature} and {sizes.region} numbers, "
                f"but the networks in its model.json give {found[0]} and {found[1]}."
            )
        memory = Memory.build(
            regions, bank.regions, self.prototypes, self.network.vocabulary, self.settings.memory
        )
        return Scenes.of(bank, regions, memory)

    def with_detector(self, params: DetectorParams, classes: Sequence[str]) -> "Model":
        """This captioner behind a detector that may know other classes, without retraining."""
        model = self._speaking(self.network.vocabulary.including(classes))
        return replace(model, settings=self.settings.model_copy(update={"detector": params}))

    def taught(self, names: Sequence[str]) -> "Model":
        """This captioner with names for objects that something else will find."""
        if self.network.cell.params.cell != "switchable" or not self.settings.memory.size:
            raise SnocError(
                "This model has no memory to retrieve a name from, so it cannot be taught objects. "
                "Train one with model.cell: switchable and a memory.size above 0."
            )
        return self._speaking(self.network.vocabulary.taught(names))

    def _speaking(self, vocabulary: Vocabulary) -> "Model":
        if self.settings.pool.source == "detector":
            raise SnocError(
                "This model reads its own detector's features, so no other can take its place, "
                "and it cannot be taught objects. Train one with pool.source: encoder."
            )
        return replace(self, network=replace(self.network, vocabulary=vocabulary))

    def save(self, folder: Path) -> None:
        self.network.save(folder)
        self.prototypes.save(folder / "prototypes.safetensors")
        save_tensors(folder / BACKGROUND, FORMAT, self.background._asdict())
        settings = self.settings.model_dump(mode="json")
        for role in ("detector", "encoder"):
            settings[role] = packed(getattr(self.settings, role), role, folder)
        settings["checksums"] = {part: _checksum(folder / part) for part in PARTS}
        FORMAT.write(folder / "model.json", settings, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        settings = Settings.load(folder)
        network = Network.load(folder)
        prototypes = Prototypes.load(folder / "prototypes.safetensors")
        recorded = FORMAT.read(folder / "model.json").get("checksums", {})
        if BACKGROUND in recorded:
            background = Background(**load_tensors(folder / BACKGROUND, FORMAT))
        else:  # A folder that was saved without one has nothing better.
            background = Background.of(prototypes.centre, prototypes.vectors)
        if changed := [p for p in PARTS if p in recorded and recorded[p] != _checksum(folder / p)]:
            raise DamagedError(folder / changed[0], "is damaged, or belongs to another model.")
        return cls(network, prototypes, background, settings)


def _checksum(path: Path) -> str:
    """A JSON file's is of its value, since Git may change its line ends."""
    return digest(json.loads(path.read_bytes())) if path.suffix == ".json" else file_sha256(path)


def starter() -> Path:
    """The folder of the model that comes with the package."""
    if not STARTER.is_dir():
        raise SnocError(
            "A workspace's copy of snoc has no starter model. Name a model's folder, such as "
            "data/models/snoc."
        )
    return STARTER


def pinned(params: Extractor, store: ArrayStore) -> Extractor:
    """With the very revision that filled the store, in place of a branch that may move."""
    revision = store.attrs["fingerprint"].get("revision", params.revision)
    return params.model_copy(update={"revision": revision})
