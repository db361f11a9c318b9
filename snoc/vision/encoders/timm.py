"""Any image encoder of timm."""

from functools import cached_property
from pathlib import Path
from typing import Any

from PIL.Image import Image

from snoc.runtime.errors import SnocError, did_you_mean
from snoc.vision.encoders.layouts import from_hidden_state
from snoc.vision.hub import HubModel
from snoc.vision.params import EncoderParams
from snoc.vision.protocols import Encoding, Floats
from snoc.vision.weights import WeightsFile


class TimmEncoder:
    """The photo is squashed to a square and not cropped, so that every box lies on the map."""

    def __init__(self, params: EncoderParams) -> None:
        self._params = params
        self._weights = WeightsFile(params.weights) if params.weights else None

    @property
    def fingerprint(self) -> dict[str, Any]:
        settings = {"backend": "timm", "size": self._params.size, "runtime": "torch-fp32"}
        if self._weights:
            return {**settings, "name": self._params.name, "weights": self._weights.sha256}
        return {**settings, "revision": self._published.commit}

    def encode(self, image: Image) -> Encoding:
        import torch

        network = self._network
        with torch.inference_mode():
            hidden = network.forward_features(self._pixels(image))[0]
        if hidden.ndim == 3 and getattr(network, "output_fmt", None) == "NHWC":
            hidden = hidden.permute(2, 0, 1)
        return from_hidden_state(hidden.cpu().numpy())

    def classify(self, image: Image) -> Floats:
        """The probability of each class of the published network's classifier."""
        import torch

        network = self._network
        with torch.inference_mode():
            probabilities: Floats = network(self._pixels(image))[0].softmax(-1).cpu().numpy()
        return probabilities

    def _pixels(self, image: Image) -> Any:
        from snoc.vision.tensors import pixels

        settings, size = self._network.pretrained_cfg, self._params.size
        return pixels(image, (size, size), settings["mean"], settings["std"])

    @cached_property
    def _published(self) -> HubModel:
        name = self._params.name
        if "/" not in name and not Path(name).is_dir():
            name = f"timm/{name}" if "." in name else _default_repository(name)
        return HubModel(name, self._params.revision)

    @cached_property
    def _network(self) -> Any:
        from snoc.runtime.device import best_device

        network = self._load_local(self._weights) if self._weights else self._load_published()
        return network.to(best_device()).eval()

    def _load_published(self) -> Any:
        model = self._published
        if "architecture" not in model.read_json("config.json"):
            raise SnocError(
                f"encoder.name {model.name} is not a timm model. Try encoder.backend: transformers."
            )
        local = Path(model.name).is_dir()
        source = f"local-dir:{model.name}" if local else f"hf-hub:{model.name}@{model.commit}"
        try:
            # With its classifier: to drop it, timm would stop checking for missing weights.
            return self._create(source, pretrained=True)
        except Exception as error:  # The hub's errors share no narrower base class.
            raise model.unreachable(error) from None

    def _load_local(self, weights: WeightsFile) -> Any:
        name, size = self._params.name, self._params.size
        classifier = _settings(name).classifier or ()
        layers = [classifier] if isinstance(classifier, str) else classifier
        network = self._create(name, num_classes=0)
        spare = [f"{layer}.*" for layer in layers]
        weights.load_into(network, f"{name} at encoder.size {size}", spare)
        return network

    def _create(self, name: str, **options: Any) -> Any:
        import timm

        # Only the networks that are built for one size of photo take notice of this.
        size = {"input_size": (3, self._params.size, self._params.size)}
        return timm.create_model(name, pretrained_cfg_overlay=size, **options)


def _settings(name: str) -> Any:
    """What timm knows of the weights that go by this name."""
    import timm

    try:
        settings = timm.get_pretrained_cfg(name)
    except RuntimeError:  # an unknown tag after the dot
        settings = None
    if settings is None:
        known = [*timm.list_models(), *timm.list_pretrained()]
        raise SnocError(f"encoder.name {name} is not a model of timm.{did_you_mean(name, known)}")
    return settings


def _default_repository(name: str) -> str:
    repository: str | None = _settings(name).hf_hub_id
    if not repository:
        raise SnocError(f"timm has no weights for {name} on the hub. Set encoder.weights.")
    return repository
