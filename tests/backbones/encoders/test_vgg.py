import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torchvision.models import VGG16_Weights, vgg16

from snoc.backbones.encoders import make_encoder
from snoc.backbones.params import EncoderParams
from snoc.runtime.errors import SnocError


@torch.no_grad()
def test_fc7_and_conv5_equal_torchvisions_forward_pass(vgg16_weights, scene):
    params = EncoderParams(backend="vgg16", weights=vgg16_weights, precision="exact")
    encoding = make_encoder(params).encode(scene)

    with torch.device("meta"):
        network = vgg16()
    network.load_state_dict(load_file(vgg16_weights), assign=True)
    inputs = {}
    for name, layer in ("conv5", network.features[30]), ("fc7", network.classifier[6]):
        layer.register_forward_pre_hook(lambda _, args, name=name: inputs.update({name: args[0]}))
    preprocess = VGG16_Weights.IMAGENET1K_V1.transforms(resize_size=224)
    network.float().eval()(preprocess(scene.resize((224, 224), resample=2))[None])

    assert (encoding.feature.shape, encoding.feature_map.shape) == ((4096,), (512, 14, 14))
    assert encoding.feature.std() > 0.1
    np.testing.assert_allclose(encoding.feature, inputs["fc7"][0], atol=1e-3)
    np.testing.assert_allclose(encoding.feature_map, inputs["conv5"][0], atol=1e-3)


def test_failed_download_is_one_message(scene, closed_port, tmp_path, monkeypatch):
    monkeypatch.setattr(VGG16_Weights.IMAGENET1K_V1.value, "url", f"{closed_port}/vgg16-0123.pth")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    encoder = make_encoder(EncoderParams(backend="vgg16"))
    with torch.device("meta"), pytest.raises(SnocError, match=r"VGG-16 cannot be fetched"):
        encoder.encode(scene)
