"""Caption photos of objects that no training sentence names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snoc.captioner.captioner import Captioner as Captioner
    from snoc.decoding.results import Caption as Caption
    from snoc.decoding.results import Word as Word
    from snoc.runtime.errors import SnocError as SnocError

__version__ = "0.1.0"

_MODULES = {
    "Captioner": "snoc.captioner.captioner",
    "Caption": "snoc.decoding.results",
    "Word": "snoc.decoding.results",
    "SnocError": "snoc.runtime.errors",
}


def __getattr__(name: str) -> Any:
    """`Captioner` needs torch, so each name is imported only when it is asked for."""
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'snoc' has no attribute {name!r}")
