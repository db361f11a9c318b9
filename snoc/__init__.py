"""Caption photos of objects that no training sentence names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snoc.captioner.captioner import Captioner as Captioner

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`Captioner` needs torch, so it is imported only when it is asked for."""
    if name == "Captioner":
        return import_module("snoc.captioner.captioner").Captioner
    raise AttributeError(f"module 'snoc' has no attribute {name!r}")
