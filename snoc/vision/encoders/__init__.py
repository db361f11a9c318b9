"""The encoder back ends."""

from snoc.vision.params import EncoderParams
from snoc.vision.protocols import Encoder


def make_encoder(params: EncoderParams) -> Encoder:
    match params.backend:
        case "transformers":
            from snoc.vision.encoders.huggingface import TransformersEncoder

            return TransformersEncoder(params)
        case "timm":
            from snoc.vision.encoders.timm import TimmEncoder

            return TimmEncoder(params)
        case "vgg16":
            from snoc.vision.encoders.vgg import Vgg16

            return Vgg16(params)
        case "colours":
            from snoc.vision.encoders.colours import ColourEncoder

            return ColourEncoder()
