"""Caption photos of objects that no training sentence names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from snoc.runtime.installed import VERSION

if TYPE_CHECKING:
    from snoc.captioner.captioner import Captioner as Captioner
    from snoc.decoding.results import Caption as Caption
    from snoc.decoding.results import Word as Word
    from snoc.runtime.errors import SnocError as SnocError

__version__ = VERSION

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
