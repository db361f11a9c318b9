"""Objects that are known by example, as a workspace and its model folders store them."""

from dataclasses import dataclass
from pathlib import Path

from snoc.backbones.encoders import make_encoder
from snoc.backbones.packing import packed, unpacked
from snoc.backbones.params import EncoderParams
from snoc.extraction.maps import CachedMaps
from snoc.objects.background import Background
from snoc.objects.examples import ByExample
from snoc.runtime.errors import DamagedError
from snoc.store.files import Format
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("taught objects", 1)


@dataclass(frozen=True)
class TaughtObjects:
    index: ByExample
    encoder: EncoderParams  # whose features the index holds
    replace: bool  # whether they are the only classes

    def save(self, folder: Path) -> None:
        arrays = {"looks": self.index.looks, **self.index.background._asdict()}
        save_tensors(folder / "looks.safetensors", FORMAT, arrays)
        description = {
            "names": self.index.names,
            "taken_for": self.index.taken_for,
            "min_similarity": self.index.min_similarity,
            "replace": self.replace,
            "encoder": packed(self.encoder, "encoder", folder),
        }
        FORMAT.write(folder / "objects.json", description, indent=2)

    @classmethod
    def load(cls, folder: Path) -> "TaughtObjects":
        content = FORMAT.read(folder / "objects.json")
        arrays = load_tensors(folder / "looks.safetensors", FORMAT)
        try:
            looks, background = arrays.pop("looks"), Background(**arrays)
            encoder = EncoderParams(**unpacked(content["encoder"], "encoder", folder))
            learnt = content["names"], looks, content["taken_for"], background
            index = ByExample(*learnt, content["min_similarity"], CachedMaps(make_encoder(encoder)))
            return cls(index, encoder, content["replace"])
        except (KeyError, TypeError, AttributeError, ValueError):
            raise DamagedError(folder / "objects.json", "is damaged.") from None
