"""The runtime for a precision, on this machine."""

from snoc.backbones.params import Precision
from snoc.backbones.runtimes import Frozen, Runtime
from snoc.backbones.runtimes.openvino import OpenVino
from snoc.backbones.runtimes.pytorch import PyTorch
from snoc.runtime.device import has_gpu


def make_runtime(network: Frozen, precision: Precision) -> Runtime:
    if precision == "fast" and not has_gpu():
        return OpenVino(network)
    return PyTorch(network, half=precision == "fast", batch=32 if has_gpu() else 1)
