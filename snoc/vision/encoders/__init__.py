"""The encoder back ends."""

from snoc.vision.params import EncoderParams
from snoc.vision.protocols import Encoder


def make_encoder(params: EncoderParams) -> Encoder:
    match params.backend:
        case "transformers":
            from snoc.vision.encoders.huggingface import TransformersEncoder

            return TransformersEncoder(params)
        case "colours":
            from snoc.vision.encoders.colours import ColourEncoder

            return ColourEncoder()
    raise NotImplementedError(params.backend)
