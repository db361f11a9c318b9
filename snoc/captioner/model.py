"""The model folder: all that captioning needs, wherever it is copied."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from snoc.decoding.params import DecodeParams
from snoc.memory.params import MemoryParams
from snoc.memory.prototypes import Prototypes
from snoc.memory.scenes import Scenes
from snoc.memory.slots import Memory
from snoc.models.network import Network
from snoc.runtime.errors import DamagedError, SnocError
from snoc.runtime.section import Section
from snoc.store.arrays import ArrayStore
from snoc.store.files import Format
from snoc.vision.params import DetectorParams, EncoderParams, PoolParams
from snoc.vision.regions import FeatureBank, Regions

FORMAT = Format("model", 1)

Extractor = TypeVar("Extractor", DetectorParams, EncoderParams)


class Settings(Section):
    detector: DetectorParams
    encoder: EncoderParams
    pool: PoolParams
    memory: MemoryParams
    decode: DecodeParams
    trained_on_drawings: bool


@dataclass(frozen=True)
class Model:
    network: Network
    prototypes: Prototypes
    settings: Settings

    def scenes(self, bank: FeatureBank, regions: Regions) -> Scenes:
        memory = Memory.build(
            regions, bank.regions, self.prototypes, self.network.vocabulary, self.settings.memory
        )
        return Scenes.of(bank, regions, memory)

    def with_detector(self, params: DetectorParams, classes: Sequence[str]) -> "Model":
        """This captioner behind a detector that may know other classes, without retraining."""
        if self.settings.pool.source == "detector":
            raise SnocError(
                "This model reads its own detector's features, so no other can take its place. "
                "Train one with pool.source: encoder."
            )
        network = replace(self.network, vocabulary=self.network.vocabulary.including(classes))
        return Model(
            network, self.prototypes, self.settings.model_copy(update={"detector": params})
        )

    def save(self, folder: Path) -> None:
        self.network.save(folder)
        self.prototypes.save(folder / "prototypes.safetensors")
        settings = self.settings.model_dump(mode="json")
        for role in ("detector", "encoder"):
            for field, source in _local_files(getattr(self.settings, role)).items():
                settings[role][field] = f"{role}/{field}{source.suffix}"
                _copy(source, folder / settings[role][field])
        FORMAT.write(folder / "model.json", settings, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        if not (folder / "model.json").is_file():
            raise SnocError(
                f"{folder} is not a model folder: it has no model.json. "
                "`dvc repro` leaves one in data/models/snoc."
            )
        content = FORMAT.read(folder / "model.json")
        try:
            for role in ("detector", "encoder"):
                # A folder that names no precision was made before there was a choice.
                content[role] = {"precision": "exact"} | _located(content[role], role, folder)
            settings = Settings(**content)
        except (KeyError, TypeError, AttributeError, ValidationError):
            raise DamagedError(f"{folder / 'model.json'} is damaged.") from None
        return cls(
            Network.load(folder), Prototypes.load(folder / "prototypes.safetensors"), settings
        )


def pinned(params: Extractor, store: ArrayStore) -> Extractor:
    """With the very revision that filled the store, in place of a branch that may move."""
    revision = store.attrs["fingerprint"].get("revision", params.revision)
    return params.model_copy(update={"revision": revision})


def _local_files(params: DetectorParams | EncoderParams) -> dict[str, Path]:
    files = {field: value for field, value in params if isinstance(value, Path)}
    return files | ({"name": Path(params.name)} if Path(params.name).is_dir() else {})


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copyfile(source, target)


def _located(fields: dict[str, Any], role: str, folder: Path) -> dict[str, Any]:
    """With the files that `save` copied into the folder given by their full path."""
    return {
        field: str(folder / value) if str(value).startswith(f"{role}/{field}") else value
        for field, value in fields.items()
    }
